"""The commands of `newscap`. Each imports what it needs when it runs, so that `--help` is quick."""
