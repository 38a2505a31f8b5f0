"""Result folders, claims on outputs and checkpoints."""
