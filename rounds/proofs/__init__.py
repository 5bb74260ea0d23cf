"""Log entries, Merkle trees and signatures. Nothing here imports Django."""
