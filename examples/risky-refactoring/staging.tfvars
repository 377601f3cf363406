users = ["admin", "deploy"]
