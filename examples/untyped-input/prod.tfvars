subnets = {
  app = { number = 1 }
  db  = { number = 1, bits = 4 }
}
