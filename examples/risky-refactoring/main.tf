variable "users" {
  type = list(string)
}

resource "aws_iam_user" "team" {
  count = length(var.users)
  name  = var.users[count.index]
}

resource "aws_s3_bucket" "data" {
  bucket_prefix = "data-"

  lifecycle {
    prevent_destroy = true
  }
}

resource "aws_ssm_parameter" "settings" {
  name           = "/app/settings"
  type           = "String"
  insecure_value = jsonencode({ bucket = aws_s3_bucket.data.id, debug = false })
}
