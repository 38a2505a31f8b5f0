"""Find transcription factor binding motifs in alignments of several species.

The functions are the commands; docs/python.md shows them at work. `__init__.pyi` lists the public
names. Each is imported when first used, so that the command line starts without NumPy.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
