"""Real Neovim, set up with the two lines in docs/editors.md."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PLUGIN = Path(__file__).parents[2] / "lsp_server" / "nvim"
PRELUDE = """
seen = {}
function await(what, condition) assert(vim.wait(30000, condition, 10), 'timed out waiting for ' .. what) end
function open(name)
  vim.cmd.edit(name)
  await('the scores of ' .. name, function() return vim.b.inktrace_status ~= nil end)
end
function marks()
  local found = vim.diagnostic.get(0)
  table.sort(found, function(a, b) return a.lnum < b.lnum end)
  return vim.tbl_map(function(d)
    local text = vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})
    return { text = table.concat(text, '\\n'), message = d.message, severity = vim.diagnostic.severity[d.severity] }
  end, found)
end
"""


@pytest.fixture
def neovim(tool, repo, examples, tmp_path):
    """Runs Lua in a repository that holds the examples, and gives back the table `seen`."""
    shutil.copytree(examples, repo.root, dirs_exist_ok=True)

    def run(script):
        init, steps, result = tmp_path / "init.lua", tmp_path / "steps.lua", tmp_path / "seen.json"
        init.write_text(f"vim.opt.runtimepath:append([[{PLUGIN}]])\nvim.lsp.enable('inktrace')\n", encoding="utf-8")
        steps.write_text(
            f"""{PRELUDE}
            local ok, problem = pcall(function() {script} end)
            seen.problem = not ok and problem or vim.v.errmsg
            vim.fn.writefile({{ vim.json.encode(seen) }}, [[{result}]])
            vim.cmd('qall!')""",
            encoding="utf-8",
        )
        homes = {f"XDG_{name}_HOME": str(tmp_path / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
        command = [tool("nvim"), "--headless", "-n", "-u", init, "-c", f"lua vim.defer_fn(loadfile([[{steps}]]), 0)"]
        subprocess.run(command, env=os.environ | homes, stdin=subprocess.DEVNULL, timeout=120, check=True)
        seen = json.loads(result.read_bytes())
        assert not seen.pop("problem")
        return seen

    return run


def test_a_source_file_and_a_markdown_file_hold_diagnostics(neovim):
    seen = neovim("""
        open('inventory.py'); seen.code = marks(); seen.status = vim.b.inktrace_status
        open('guide.md'); seen.prose = marks()
        seen.servers = #vim.lsp.get_clients()
    """)
    assert seen["code"][0]["text"] == "def load_inventory(path: Path) -> dict[str, int]:"
    assert all(mark["message"].startswith("function reads as AI-written (score ") for mark in seen["code"])
    assert seen["prose"][0]["text"].startswith("In today's fast-paced digital landscape")
    assert all(mark["message"].startswith("paragraph reads as AI-written (score ") for mark in seen["prose"])
    assert {mark["severity"] for mark in seen["code"] + seen["prose"]} == {"INFO"}
    assert seen["status"].startswith("flagged")
    assert seen["servers"] == 1


def test_ranges_after_emoji_cjk_crlf_and_form_feeds(neovim, repo, examples):
    source = (examples / "inventory.py").read_text(encoding="utf-8")
    signature = "def load_inventory(path: Path, note='😀 在庫') -> dict[str, int]:"
    source = source.replace("def load_inventory(path: Path) -> dict[str, int]:", signature)
    repo.write({"odd.py": ("# 😀 \u2028 \x85\n\f\n\f\n" + source).replace("\n", "\r\n")})
    seen = neovim("open('odd.py'); seen.marks = marks(); seen.encoding = vim.lsp.get_clients()[1].offset_encoding")
    assert seen["encoding"] == "utf-8"
    assert seen["marks"][0]["text"] == signature
    assert seen["marks"][1]["text"].startswith("def reserve_items(")


def test_hover_lens_code_action_and_diff_view(neovim):
    seen = neovim("""
        open('inventory.py')
        local before = #marks()
        vim.fn.search('^def load_inventory')
        local cursor = vim.lsp.util.make_position_params(0, 'utf-8')
        local _, reply = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', cursor, 30000))
        seen.hover = reply.result.contents.value

        local function lenses() return vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = 0 } or 0) end
        vim.cmd.InktraceLens(); await('lenses', function() return #lenses() > 0 end)
        seen.lenses = #lenses()
        vim.cmd.InktraceLens(); await('no lenses', function() return #lenses() == 0 end)

        vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find('ignore') end })
        await('one mark fewer', function() return #marks() == before - 1 end)
        seen.above = vim.fn.getline(vim.fn.search('^def load_inventory', 'cw') - 1)

        local function drawn()
          local all = vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { type = 'sign' })
          return #all > 0
        end
        await('signs', drawn)
        vim.cmd.diffthis(); await('no signs in a diff', function() return not drawn() end)
        vim.cmd.diffoff(); await('signs again', drawn)
    """)
    assert "this function reads as AI-written" in seen["hover"]
    assert seen["lenses"] == 3
    assert seen["above"] == "# inktrace: ignore"


def test_new_buffers_and_a_changed_settings_file(neovim):
    seen = neovim("""
        open('not-saved-yet.py')
        vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.fn.readfile('inventory.py'))
        await('marks', function() return #marks() > 0 end)
        vim.fn.writefile({ 'exclude: ["*.py"]' }, '.inktrace.yaml')
        await('no marks', function() return vim.b.inktrace_status:find('excluded') end)
        seen.marks = #marks(); seen.status = vim.b.inktrace_status
    """)
    assert seen == {"marks": 0, "status": "skipped: excluded by the settings"}
