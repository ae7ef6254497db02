# What mac-pressure-hook knows of the light and of each client. Made from src/, so do not edit it, but run:
#   npx vitest run test/hooks/clients-script.test.ts --update
clock_slack=10 default_outer=/run/mac-pressure-host
case $client in
  claude)
    session=${CLAUDE_CODE_SESSION_ID-}
    [ -n "${CLAUDE_CODE_ENTRYPOINT-}" ] && [ -z "${CLAUDE_CODE_SESSION_ID-}" ] && minds_unread_payload=yes
    ;;
  codex)
    ;;
  gemini)
    session=${GEMINI_SESSION_ID-}
    case $event in
      BeforeAgent) event=UserPromptSubmit ;;
      BeforeTool) event=PreToolUse ;;
      AfterTool) event=PostToolUse ;;
      AfterAgent) event=Stop ;;
    esac
    ;;
esac
