-- tfls for Neovim 0.11 or newer. Paste this into init.lua, or save it as plugin/tfls.lua beside it.

-- Neovim takes an empty .tf file for TinyFugue, and knows neither .tofu nor .tftpl.
vim.filetype.add({
  extension = { tf = "terraform", tofu = "terraform", tftpl = "terraform-template" },
  pattern = {
    [".*%.tftest%.hcl"] = "terraform",
    [".*%.tofutest%.hcl"] = "terraform",
    [".*%.tfmock%.hcl"] = "terraform",
    [".*%.tfquery%.hcl"] = "terraform",
  },
})

vim.lsp.config("tfls", {
  cmd = { "tfls", "serve" },
  filetypes = { "terraform", "terraform-vars", "terraform-template", "hcl", "json" },
  root_dir = function(buffer, start)
    local inner_suffix = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":r:e")
    if vim.bo[buffer].filetype ~= "json" or vim.list_contains({ "tf", "tofu", "tfvars", "tftest" }, inner_suffix) then
      start(vim.fs.root(buffer, ".git") or vim.fs.root(buffer, "tfls.toml"))
    end
  end,
  -- Fetching runs the providers that a project names. Neovim has no trusted workspaces, so it asks each time.
  init_options = { trusted = true },
  commands = {
    ["tfls.fetch"] = function(command, context)
      if vim.fn.confirm("Download and run the providers that this project names?", "&Yes\n&No", 2) == 1 then
        local params = { command = command.command, arguments = command.arguments }
        vim.lsp.get_client_by_id(context.client_id):request("workspace/executeCommand", params)
      end
    end,
  },
  on_attach = function(client, buffer)
    vim.lsp.completion.enable(true, client.id, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    if vim.lsp.codelens.enable then return vim.lsp.codelens.enable(true, { bufnr = buffer }) end
    vim.api.nvim_create_autocmd({ "BufEnter", "CursorHold", "InsertLeave" }, {
      buffer = buffer,
      callback = function() vim.lsp.codelens.refresh({ bufnr = buffer }) end,
    })
  end,
})
vim.lsp.enable("tfls")

local function ask(method, params, use)
  local client = vim.lsp.get_clients({ bufnr = 0, name = "tfls" })[1]
  if not client then return vim.notify("tfls is not attached to this buffer") end
  client:request(method, params or vim.lsp.util.make_position_params(0, client.offset_encoding), function(err, result)
    if err then vim.notify(err.message, vim.log.levels.ERROR) elseif use then use(result) end
  end)
end

vim.api.nvim_create_user_command("TflsScenario", function(command)
  local uri = vim.uri_from_bufnr(0)
  local function choose(one) return one and ask("tfls/chooseScenario", { uri = uri, name = one.name }) end
  if command.args ~= "" then return choose({ name = command.args }) end
  ask("tfls/scenarios", { uri = uri }, function(offered)
    vim.ui.select(offered, { prompt = "Show values for", format_item = function(one) return one.name end }, choose)
  end)
end, { nargs = "?", desc = "Choose the inputs for which hover shows values" })

vim.api.nvim_create_user_command("TflsValue", function()
  ask("tfls/wholeValue", nil, function(text)
    vim.cmd("new | setlocal buftype=nofile bufhidden=wipe syntax=terraform")
    vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(text or "There is no value here.", "\n"))
  end)
end, { desc = "Open the whole value and type under the cursor" })
