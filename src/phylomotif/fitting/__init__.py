"""Maximum likelihood for backgrounds, trees and motifs."""
