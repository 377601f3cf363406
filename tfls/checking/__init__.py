"""Runs the rules on a module, and proves their fixes. The command line and the server both report through here."""
