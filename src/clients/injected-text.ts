/** What clients, editors and hooks put among the person's words. */
const INJECTED_TAGS = [
  'system-reminder',
  'task-notification',
  'local-command-[a-z]+',
  'command-message',
  'bash-std(?:out|err)',
  'user-prompt-submit-hook',
  'ide_[a-z_]+',
  'environment_context',
  'user_instructions',
  'user_shell_command',
  'subagent_notification',
  'turn_aborted',
  'skill',
  'activated_skill',
  'hook_context',
  'hook_prompt',
  'session_context',
  'saved-thread',
];

/** Drops each such block. One that never closes is the person naming the tag, unless it opens the text. */
export function withoutInjected(text: string): string {
  const opening = new RegExp(`<(${INJECTED_TAGS.join('|')})(?: [^<>]{0,200})?>`, 'g');
  const unclosed = new Set<string>();
  let kept = '';
  let from = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const closing = `</${match[1]}>`;
    const end = unclosed.has(closing) ? -1 : text.indexOf(closing, match.index);
    if (end >= 0) {
      kept += text.slice(from, match.index);
      from = end + closing.length;
      opening.lastIndex = from;
    } else if (match.index === 0) return '';
    else unclosed.add(closing);
  }
  return (kept + text.slice(from)).trim();
}

/** The text inside the first such tag. */
export function inside(tag: string, text: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end).trim() : undefined;
}
