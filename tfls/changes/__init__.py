"""What the files on disk would change against a git revision, in each root module and environment."""
