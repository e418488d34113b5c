-- What a buffer gets once the server has attached: the :InktraceLens command, and no marks while it is in a diff.

local M = {}
local group = vim.api.nvim_create_augroup('inktrace', {})

local function clients()
  return vim.lsp.get_clients({ name = 'inktrace' })
end

local function show_lenses(bufnr)
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = bufnr })
    return
  end
  -- Neovim 0.11 asks for lenses only when told to.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = bufnr })
  end
  vim.api.nvim_clear_autocmds({ group = group, buffer = bufnr })
  vim.api.nvim_create_autocmd({ 'BufEnter', 'InsertLeave', 'TextChanged' }, { group = group, buffer = bufnr, callback = refresh })
  refresh()
end

local function toggle_lenses()
  for _, client in ipairs(clients()) do
    local settings = client.settings.inktrace or {}
    settings.codeLens = not settings.codeLens
    client.settings.inktrace = settings
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
    for bufnr in pairs(client.attached_buffers) do
      show_lenses(bufnr)
    end
  end
end

local function hide_in_diffs()
  for _, client in ipairs(clients()) do
    local ns_id = vim.lsp.diagnostic.get_namespace(client.id)
    for bufnr in pairs(client.attached_buffers) do
      local in_diff = vim.iter(vim.fn.win_findbuf(bufnr)):any(function(window)
        return vim.wo[window].diff
      end)
      if in_diff ~= (vim.b[bufnr].inktrace_in_diff or false) then
        vim.b[bufnr].inktrace_in_diff = in_diff
        vim.diagnostic.enable(not in_diff, { bufnr = bufnr, ns_id = ns_id })
      end
    end
  end
end

vim.api.nvim_create_autocmd('OptionSet', { group = group, pattern = 'diff', callback = vim.schedule_wrap(hide_in_diffs) })
vim.api.nvim_create_autocmd({ 'WinClosed', 'BufWinEnter' }, { group = group, callback = vim.schedule_wrap(hide_in_diffs) })

function M.attach(client, bufnr)
  vim.schedule(hide_in_diffs)
  vim.api.nvim_create_user_command('InktraceLens', toggle_lenses, { desc = 'Show or hide every inktrace score' })
  if vim.tbl_get(client.settings, 'inktrace', 'codeLens') then
    show_lenses(bufnr)
  end
end

return M
