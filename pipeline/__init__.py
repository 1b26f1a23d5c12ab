"""The engine. Internal, and it never reads params.yaml."""
