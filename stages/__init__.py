"""DVC's way in: each module loads its settings and calls the engine. Internal."""
