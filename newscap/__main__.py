"""`python -m newscap`."""

from newscap.cli import main

if __name__ == "__main__":
    main()
