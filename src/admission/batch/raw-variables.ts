// Node passes on only UTF-8, so a variable that holds a file's name in another encoding would name some other file.
import { isUtf8 } from 'node:buffer';

interface Start {
  argv: string[];
  env: NodeJS.ProcessEnv;
}

/** Has a shell put such variables back, and then become the command. `given` is our environment, one character a byte. */
export function withRawVariables(start: Start, given: string[]): Start {
  const env = { ...start.env };
  const steps = given.flatMap((entry) => {
    const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)/s.exec(entry) ?? [];
    if (!name || name === 'PWD' || isUtf8(Buffer.from(value, 'latin1'))) return [];
    env[name] = value.replace(/[\\\x80-\xff]/g, (byte) => `\\0${byte.charCodeAt(0).toString(8)}`);
    // The dot keeps a line's end.
    return `${name}=$(printf %b. "$${name}"); ${name}=\${${name}%.}; `;
  });
  return steps.length > 0 ? { argv: ['/bin/sh', '-c', `${steps.join('')}exec "$@"`, 'sh', ...start.argv], env } : start;
}
