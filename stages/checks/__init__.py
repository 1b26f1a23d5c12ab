"""The checks that `validate` makes of params.yaml."""
