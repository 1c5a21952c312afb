#!/bin/sh
# The real commands, on a scratch home that already has entry files.
set -eu
HOME=$(mktemp -d)
export HOME
trap 'rm -rf "$HOME"' EXIT
unset AKM_VAULT XDG_CONFIG_HOME XDG_STATE_HOME CLAUDE_CONFIG_DIR CODEX_HOME HERMES_HOME GEMINI_CLI_HOME
unset OPENCLAW_HOME OPENCLAW_STATE_DIR OPENCLAW_CONFIG_PATH OPENCLAW_WORKSPACE_DIR
cd "$HOME"

show() {
    printf '\n$ %s\n' "$1"
    eval "$1" || [ $? -eq 1 ]  # 1 means that it found something
}

mkdir -p .claude .codex .hermes/memories
printf '# Mine\n\n- Use pnpm to install packages.\n' > .claude/CLAUDE.md
printf '# 내 규칙\n\n- 항상 존댓말로 답한다.\n' > .codex/AGENTS.md
printf 'You are a careful assistant.\n' > .hermes/SOUL.md
printf 'The user plans trips by train.\n§\n사용자는 회의를 오전에 잡는다.' > .hermes/memories/USER.md

show 'akm setup --yes --leave-pointers --no-schedule'
show 'akm route --as preference "Use metric units."'
show 'akm route "어제 배포가 실패했다. 원인은 오래된 캐시였다. 다음부터는 캐시를 먼저 비운다."'
show 'akm search 캐시는'
show 'akm route --as technique "엑셀용 CSV는 맨 앞에 BOM을 붙인다." --when "export csv, garbled in Excel"'
show 'akm recall "the csv export looks garbled in Excel"'
show 'akm brief --for codex'
show 'echo "- Answer briefly." > .codex/AGENTS.override.md'
show 'akm audit'
show 'akm why "항상 존댓말로 답한다" codex'
show 'akm audit --fix --yes'
show 'akm adapters uninstall --all --yes'
show 'cat .claude/CLAUDE.md'
