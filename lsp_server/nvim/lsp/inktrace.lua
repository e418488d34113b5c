-- Neovim 0.11 and later read this file from the runtime path: vim.lsp.enable('inktrace').

local checkout = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h')

-- The server on PATH, or else the one in the virtual environment of the checkout that holds this file.
local function server()
  for _, command in ipairs({ 'inktrace-lsp', checkout .. '/.venv/bin/inktrace-lsp', checkout .. '/.venv/Scripts/inktrace-lsp.exe' }) do
    if vim.fn.executable(command) == 1 then
      return command
    end
  end
  return 'inktrace-lsp'
end

-- Neovim sends every unnamed buffer under one URI, and its help pages have the filetype of plain text.
local function is_own_file(bufnr)
  local name = vim.api.nvim_buf_get_name(bufnr)
  if vim.bo[bufnr].filetype == 'yaml' then
    return vim.fs.basename(name) == '.inktrace.yaml'
  end
  return name ~= '' and vim.bo[bufnr].buftype == '' and not name:find('^%a[%w+.-]+://')
end

---@type vim.lsp.Config
return {
  cmd = { server() },
  filetypes = {
    'c', 'cpp', 'cs', 'go', 'java', 'javascript', 'javascriptreact', 'kotlin', 'php', 'python', 'ruby', 'rust',
    'typescript', 'typescriptreact', 'markdown', 'mdx', 'plaintex', 'quarto', 'rmd', 'rnoweb', 'rst', 'tex', 'text',
    'yaml',
  },
  root_dir = function(bufnr, on_dir)
    if is_own_file(bufnr) then
      on_dir(vim.fs.root(bufnr, '.git') or vim.fs.root(bufnr, '.inktrace.yaml'))
    end
  end,
  capabilities = { experimental = { inktraceStatus = true } },
  handlers = {
    ['inktrace/status'] = function(_, status)
      local bufnr = vim.uri_to_bufnr(status.uri)
      vim.b[bufnr].inktrace_status = status.message
      vim.b[bufnr].inktrace_outcome = status.outcome
    end,
  },
  on_attach = function(client, bufnr)
    require('inktrace').attach(client, bufnr)
  end,
}
