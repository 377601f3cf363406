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

function user.rewrite(word)
  user.root()
  move_to(word)
  vim.lsp.buf.code_action({ apply = true, context = { only = { "refactor.rewrite" }, diagnostics = {} } })
  wait("the rewrite", function() return vim.bo.modified end)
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

function user.lens(word)
  local function shown()
    for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
      local text = vim.inspect(mark[4].virt_lines or mark[4].virt_text)
      if text:find(word, 1, true) then return text end
    end
  end
  wait("the lens", function() return vim.cmd.redraw() and shown() end)
  return shown()
end

function user.whole_value(word)
  move_to(word)
  vim.cmd.TflsValue()
  wait("a new window", function() return vim.bo.buftype == "nofile" end)
  return text()
end

-- Each step is keys to press, and then the suggestion to take, if any. A second Neovim gets them as real input.
function user.write(strokes)
  local command = { vim.v.progpath, "--embed", "--headless", "--clean", "-i", "NONE", "-n", "-u", setup, "new/main.tf" }
  local editor = vim.fn.jobstart(command, { rpc = true })
  local function run(code, ...) return vim.rpcrequest(editor, "nvim_exec_lua", code, { ... }) end
  run("vim.o.completeopt = 'menuone,noinsert'; vim.bo.expandtab = true; vim.bo.shiftwidth = 2")
  wait("tfls", function() return run("return vim.bo.omnifunc:find('lsp') ~= nil") end)
  for _, stroke in ipairs(strokes) do
    vim.rpcrequest(editor, "nvim_input", stroke[1] .. (stroke[2] and "<C-x><C-o>" or ""))
    if stroke[2] then
      local index = wait(stroke[2], function()
        for at, item in ipairs(run("return vim.tbl_map(function(item) return item.abbr end, vim.fn.complete_info().items)")) do
          if item == stroke[2] then return at end
        end
      end)
      vim.rpcrequest(editor, "nvim_select_popupmenu_item", index - 1, true, true, {})
      wait("the list to close", function() return run("return vim.fn.pumvisible() == 0") end)
    end
  end
  wait("normal mode", function() return run("return vim.fn.mode() == 'n'") end)
  local lines = run("vim.lsp.buf.format({ timeout_ms = 60000 }) return vim.api.nvim_buf_get_lines(0, 0, -1, false)")
  vim.fn.jobstop(editor)
  return table.concat(lines, "\n") .. "\n"
end

function user.checkout(branch)
  local function elsewhere() return vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR }) end
  local function switch(to)
    vim.system({ "git", "checkout", to }):wait()
    vim.cmd.checktime()
  end
  user.hover("size")
  switch(branch)
  local found = wait("an error", function() return filled(elsewhere()) end)
  switch("-")
  wait("the error to go", function() return #elsewhere() == 0 end)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(found[1].bufnr), ":.")
end

dofile(setup)
vim.cmd.edit(file)
local seen = {}
for _, step in ipairs(steps) do
  seen[step[1]] = user[step[1]](step[2])
end
io.stdout:write(vim.json.encode(seen))
