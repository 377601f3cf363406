-- Does what a user would in one file, and prints what Neovim then shows as JSON.
-- Arguments: the set-up file, the file to edit, and the steps as a JSON list of [name, argument].
local setup, file, steps = arg[1], arg[2], vim.json.decode(arg[3])

local function wait(what, get)
  local found
  assert(vim.wait(60000, function()
    found = get()
    return found
  end, 20), "gave up waiting for " .. what)
  return found
end

local function filled(list)
  return #list > 0 and list or nil
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
end

local function move_to(word)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. word, "c") > 0, word .. " is not in the buffer")
end

local function problems()
  return vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
end

local user = {}

function user.root()
  return wait("tfls", function() return vim.lsp.get_clients({ bufnr = 0 })[1] end).root_dir or vim.NIL
end

function user.is_attached_after_another(other)
  local buffer = vim.api.nvim_get_current_buf()
  vim.cmd.edit(other)
  user.root()
  return #vim.lsp.get_clients({ bufnr = buffer }) > 0
end

function user.type(lines)
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(lines, "\n"))
  return text()
end

function user.diagnostics()
  local found = wait("diagnostics", function() return filled(problems()) end)
  return vim.tbl_map(function(diagnostic) return diagnostic.code end, found)
end

function user.hover(word)
  move_to(word)
  vim.lsp.buf.hover()
  local window = wait("a hover", function() return vim.b.lsp_floating_preview end)
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
  vim.api.nvim_win_close(window, true)
  return table.concat(lines, "\n")
end

function user.hints()
  local found = wait("inlay hints", function() return filled(vim.lsp.inlay_hint.get({ bufnr = 0 })) end)
  return vim.tbl_map(function(hint) return hint.inlay_hint.label end, found)
end

function user.completion(word)
  move_to(word)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local items = client:request_sync("textDocument/completion", position, 60000, 0).result.items
  return vim.tbl_map(function(item) return item.label end, items)
end

function user.fix(word)
  move_to(word)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
  wait("the fix", function() return vim.bo.modified and #problems() == 0 end)
  return text()
end

function user.scenario(name)
  user.root()
  local offered
  vim.ui.select = function(items, options, choose)
    offered = vim.tbl_map(options.format_item, items)
    choose(items[vim.fn.index(offered, name) + 1])
  end
  vim.cmd.TflsScenario()
  wait("the choice", function() return offered and vim.tbl_isempty(vim.lsp.get_clients({ bufnr = 0 })[1].requests) end)
  return offered
end

function user.whole_value(word)
  move_to(word)
  vim.cmd.TflsValue()
  wait("a new window", function() return vim.bo.buftype == "nofile" end)
  return text()
end

dofile(setup)
vim.cmd.edit(file)
local seen = {}
for _, step in ipairs(steps) do
  seen[step[1]] = user[step[1]](step[2])
end
io.stdout:write(vim.json.encode(seen))
