-- tfls for Neovim 0.11 or newer. Paste this into init.lua, or save it as plugin/tfls.lua beside it.

-- Neovim takes an empty .tf file for TinyFugue, and knows neither .tofu nor .tftpl.
vim.filetype.add({ extension = { tf = "terraform", tofu = "terraform", tftpl = "terraform-template" } })

vim.lsp.config("tfls", {
  cmd = { "tfls", "serve" },
  filetypes = { "terraform", "terraform-vars", "terraform-template", "json" },
  root_dir = function(buffer, start)
    local inner_suffix = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":r:e")
    if vim.bo[buffer].filetype ~= "json" or vim.list_contains({ "tf", "tofu", "tfvars" }, inner_suffix) then
      start(vim.fs.root(buffer, ".git") or vim.fs.root(buffer, "tfls.toml"))
    end
  end,
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("tfls")
