"""One file for each rule, with its check, its message, its fixes and its page."""
