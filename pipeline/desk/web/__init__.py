"""The web page and its HTTP interface. Internal."""
