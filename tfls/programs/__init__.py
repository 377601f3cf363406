"""The only code that runs another program."""
