"""Writers of 2bit and bigMaf, and a server on this machine. The benchmarks use them too."""

import re
import struct
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby, islice

import numpy as np

_FAN_OUT = 256


def write_twobit(path, sequences, version=0, order="<"):
    """`sequences` maps names to bytes."""
    codes = np.zeros(256, np.uint8)
    codes[list(b"CAGcag")] = [1, 2, 3] * 2
    offset = "Q" if version else "I"

    def runs(marked):
        starts, ends = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).T
        return np.concatenate([[len(starts)], starts, ends - starts]).astype(f"{order}u4").tobytes()

    with path.open("wb") as file:
        index = struct.pack(f"{order}4I", 0x1A412743, version, len(sequences), 0)
        file.seek(16 + sum(1 + len(name) + struct.calcsize(offset) for name in sequences))
        for name, text in sequences.items():
            index += struct.pack(
                f"{order}B{len(name)}s{offset}", len(name), name.encode(), file.tell()
            )
            letters = np.frombuffer(text, np.uint8)
            file.write(struct.pack(f"{order}I", len(text)))
            file.write(runs(letters & 0xDF == ord("N")) + runs(letters >= ord("a")) + bytes(4))
            a, b, c, d = np.pad(codes[letters], (0, -len(text) % 4)).reshape(-1, 4).T
            file.write((a << 6 | b << 4 | c << 2 | d).tobytes())
        file.seek(0)
        file.write(index)
    return path


def write_bigmaf(path, sizes, blocks, per_chunk):
    """`blocks` are (chromosome, start, end, text) in order; so many are compressed together."""
    numbers, width = {name: n for n, name in enumerate(sizes)}, max(map(len, sizes))
    with path.open("wb") as file:
        file.seek(64)
        file.write(
            struct.pack(
                "<4I2Q2BH", 0x78CA8C91, len(sizes), width, 8, len(sizes), 0, 1, 0, len(sizes)
            )
        )
        for name, size in sizes.items():
            file.write(struct.pack(f"<{width}s2I", name.encode(), numbers[name], size))
        data_at, level, largest = file.tell(), [], 0
        file.write(bytes(8))
        for name, group in groupby(blocks, lambda block: block[0]):
            number = numbers[name]
            while chunk := list(islice(group, per_chunk)):
                raw = b"".join(
                    struct.pack("<3I", number, start, end) + text.replace(b"\n", b";") + b"\0"
                    for _, start, end, text in chunk
                )
                at, largest = file.tell(), max(largest, len(raw))
                size = file.write(zlib.compress(raw, 1))
                level.append((number, chunk[0][1], number, chunk[-1][2], at, size))
        chunks, is_leaf = len(level), True

        def node(entries):
            layout = "<4I2Q" if is_leaf else "<4IQ"
            packed = (struct.pack(layout, *entry) for entry in entries)
            return struct.pack("<2BH", is_leaf, 0, len(entries)) + b"".join(packed)

        while len(level) > _FAN_OUT:
            above = []
            for first in range(0, len(level), _FAN_OUT):
                entries = level[first : first + _FAN_OUT]
                above.append((*entries[0][:2], *entries[-1][2:4], file.tell()))
                file.write(node(entries))
            level, is_leaf = above, False
        index_at, bounds = file.tell(), (*level[0][:2], *level[-1][2:4])
        file.write(
            struct.pack("<2IQ4IQ2I", 0x2468ACE0, _FAN_OUT, chunks, *bounds, index_at, per_chunk, 0)
        )
        file.write(node(level).ljust(4 + 32 * _FAN_OUT, b"\0") + struct.pack("<I", 0x8789F2EB))
        file.seek(0)
        file.write(
            struct.pack(
                "<I2H3Q2H2QIQ", 0x8789F2EB, 4, 0, 64, data_at, index_at, 4, 3, 0, 0, largest, 0
            )
        )
    return path


class _Ranges(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, path = self.server, self.server.folder / self.path.lstrip("/")
        with server.lock:
            server.requests += 1
            fault = server.fault(server.requests) if path.is_file() else 404
        if fault == "hang up":
            self.close_connection = True
            return
        if isinstance(fault, int):
            self.send_response(fault)
            self.send_header("Retry-After", server.retry_after)
            self.send_header("Content-Length", 0)
            self.end_headers()
            return
        size = path.stat().st_size
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        first, last = (0, size - 1) if fault == "no ranges" else (first, min(last, size - 1))
        self.send_response(200 if fault == "no ranges" else 206)
        if fault != "no ranges":
            self.send_header("Content-Range", f"bytes {first}-{last}/{size}")
        self.send_header("Content-Length", last + 1 - first)
        self.send_header("ETag", f'"{path.stat().st_mtime_ns}"')
        self.end_headers()
        with path.open("rb") as file:
            file.seek(first)
            data = file.read(last + 1 - first)
        self.close_connection = fault is not None
        with server.lock:
            server.sent += len(data)
        self.wfile.write(data[: len(data) // 2] if fault == "half" else data)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    tls, handshakes, retry_after = None, 0, 0

    def drops_handshake(self, number):
        return False

    def finish_request(self, request, address):
        if self.tls is None:
            return super().finish_request(request, address)
        with self.lock:
            self.handshakes += 1
            is_dropped = self.drops_handshake(self.handshakes)
        if is_dropped:
            return request.recv(4096)  # the client's greeting
        with self.tls.wrap_socket(request, server_side=True) as secure:
            return super().finish_request(secure, address)


@contextmanager
def serving(folder, tls=None):
    """It counts `requests` and bytes `sent`. Its `fault` says what goes wrong with the nth."""
    with _Server(("127.0.0.1", 0), _Ranges) as server:
        server.folder, server.tls = folder, tls
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.requests = server.sent = 0
        server.lock, server.fault = threading.Lock(), lambda number: None
        server.handle_error = lambda *_: None  # a client that hangs up is no fault of the server's
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
