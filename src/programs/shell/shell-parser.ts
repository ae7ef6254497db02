// Splits a command line into the simple commands that a shell would run. It expands nothing, and never throws:
// a quote or bracket that is left open ends with the text.

const MAX_NESTING = 32;
/** Stands for the output of a substitution, which cannot be known. */
export const UNKNOWN_TEXT = '$_';
const PLAIN_RUN = /[^\s;&|()<>'"`$\\]+/y;
/** Between double quotes, a backslash before an ordinary character stays. */
const QUOTED_RUN = /[^"`$\\]+|\\[^"`$\\\n]/y;
const REDIRECTION = /(?:\d+|&)?(<<<|<<-?|<[>&]?|>[>&|]?)(?!\()/y;
const ANSI_STRING = /\$'(?:[^'\\]|\\.)*'?/sy;
const WORD_END = /[\s;&|()<>]/;

/** A redirection, with its target, that only discards output or passes it to another descriptor. */
const NO_FILE = /^(>&(\d+|-)|>[>&|]?\/dev\/(null|stdout|stderr|tty))$/;
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;

/** These stand before a command, and stay among its words. */
export const KEYWORDS = ['!', '{', 'if', 'then', 'elif', 'else', 'while', 'until', 'do'];

export interface Command {
  /** Without quotes, redirections or comments. */
  words: string[];
  /** It reads the output of the command before it. */
  isPiped: boolean;
  /** It sends its output to a file. */
  writes: boolean;
  /** The function in whose body it stands. */
  inFunction?: string;
  /** The operator after it, or after the subshell that it ends. */
  joint?: '&&' | '||' | '&';
}

interface HereDocument {
  delimiter: string;
  stripsTabs: boolean;
  /** Its delimiter has no quotes. */
  expands: boolean;
  /** The words of the command that reads it. */
  reader: string[];
}

/** Given to a command that reads a here-document or here-string, as one last word: this mark and then the text. */
export const INPUT_MARK = '\0';

class ShellParser {
  readonly commands: Command[] = [];
  private position = 0;
  private nesting = 0;
  private hereDocuments: HereDocument[] = [];
  /** The function that is being defined, and how many of its braces are open. */
  private body?: { name?: string; depth: number };

  constructor(private readonly text: string) {}

  /** Reads commands up to `closer`, or the end of the text. */
  readList(closer?: ')' | '`'): void {
    if (++this.nesting > MAX_NESTING) this.position = this.text.length;
    let command: Command = { words: [], isPiped: false, writes: false };
    const endCommand = (isPiped = false): void => {
      if (command.words.length > 0 || command.writes) this.add(command);
      command = { words: [], isPiped, writes: false };
    };
    while (this.position < this.text.length && !this.skip(closer)) {
      const char = this.text[this.position] as string;
      const redirection = this.match(REDIRECTION)?.[1];
      if (redirection) this.readRedirection(redirection, command, closer);
      else if (char === '#') this.readLine(false);
      else if (this.skip('\\\n')) continue;
      else if (this.skip('<(') || this.skip('>(')) this.readList(')');
      else if (this.skipArithmetic('((')) continue;
      else if (!WORD_END.test(char)) command.words.push(this.readWord(closer));
      else {
        this.position++;
        // A bracket that closes nothing ends a pattern of `case`, and `name()` only defines a function.
        if (char === ')') command.words = [];
        else if (char === '(' && this.skip(')')) this.body = { name: command.words.splice(0).at(-1), depth: 0 };
        else if (char === '|' && !this.skip('|')) endCommand(true);
        else if (';&|\n('.includes(char)) {
          endCommand();
          const last = this.commands.at(-1);
          if (last && char === '|') last.joint = '||';
          else if (last && char === '&') last.joint = this.skip('&') ? '&&' : '&';
        }
        if (char === '(' && this.text[this.position - 1] === '(') this.readList(')');
        if (char === '\n') this.readHereDocuments();
      }
    }
    endCommand();
    this.nesting--;
  }

  private add(command: Command): void {
    const { words } = command;
    if (words[0] === 'function') this.body = { name: words.splice(0, 2)[1], depth: 0 };
    this.commands.push(command);
    if (!this.body || words.length === 0) return;
    command.inFunction = this.body.name;
    this.body.depth += words.filter((word) => word === '{').length - Number(words[0] === '}');
    if (this.body.depth <= 0) this.body = undefined;
  }

  private skip(expected: string | undefined): boolean {
    if (!expected || !this.text.startsWith(expected, this.position)) return false;
    this.position += expected.length;
    return true;
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text);
    this.position += found?.[0].length ?? 0;
    return found;
  }

  private readUntil(end: string): string {
    const found = this.text.indexOf(end, this.position);
    const content = this.text.slice(this.position, found < 0 ? undefined : found);
    this.position += content.length;
    return content;
  }

  private readLine(withNewline: boolean): string {
    const line = this.readUntil('\n');
    if (withNewline) this.position++;
    return line;
  }

  /** Two brackets that do not close together are subshells, as in `((cd x; make) | tail)`. */
  private skipArithmetic(opener: '((' | '$(('): boolean {
    const start = this.position;
    if (!this.skip(opener)) return false;
    this.skipBracket();
    const isArithmetic = this.skip(')') || this.position >= this.text.length;
    if (isArithmetic) this.readSubstitutionsFrom(start);
    else this.position = start;
    return isArithmetic;
  }

  /** In text that has just been skipped, as arithmetic, an array's values or a here-document. */
  private readSubstitutionsFrom(start: number): void {
    const end = this.position;
    for (this.position = start; this.position < Math.min(end, this.text.length); ) {
      if (this.skip('$((')) continue;
      if (this.skip('$(')) this.readList(')');
      else if (this.skip('`')) this.readList('`');
      else this.position += this.text[this.position] === '\\' ? 2 : 1;
    }
  }

  private readArray(): void {
    const start = this.position;
    this.skipBracket();
    this.readSubstitutionsFrom(start);
  }

  /** Past the end of a bracket that is open. */
  private skipBracket(): void {
    for (let depth = 1; depth > 0 && this.position < this.text.length; this.position++) {
      if (this.text[this.position] === '(') depth++;
      else if (this.text[this.position] === ')') depth--;
    }
  }

  private readRedirection(operator: string, command: Command, closer?: string): void {
    const { words } = command;
    while (this.skip(' ') || this.skip('\t'));
    const start = this.position;
    const target = this.readWord(closer);
    if (operator.includes('>')) command.writes ||= !NO_FILE.test(operator + target);
    else if (operator === '<<<') words.push(INPUT_MARK + target);
    else if (operator.startsWith('<<')) {
      const expands = this.text.slice(start, this.position) === target;
      this.hereDocuments.push({ delimiter: target, stripsTabs: operator === '<<-', expands, reader: words });
    }
  }

  private readHereDocuments(): void {
    for (const { delimiter, stripsTabs, expands, reader } of this.hereDocuments.splice(0)) {
      const [start, known] = [this.position, this.commands.length];
      let body = INPUT_MARK;
      while (this.position < this.text.length) {
        const line = this.readLine(true);
        if ((stripsTabs ? line.replace(/^\t+/, '') : line) === delimiter) break;
        body += `${line}\n`;
      }
      reader.push(body);
      if (expands) this.readSubstitutionsFrom(start);
      const inner = this.commands.splice(known);
      const place = inner.length > 0 ? this.commands.findLastIndex(({ words }) => words === reader) : -1;
      this.commands.splice(place < 0 ? known : place, 0, ...inner);
    }
  }

  private readWord(closer?: string): string {
    let word = '';
    while (this.position < this.text.length) {
      const char = this.text[this.position] as string;
      if (this.text[this.position - 1] === '=' && this.skip('(')) this.readArray();
      else if (char === closer || WORD_END.test(char)) break;
      else if (this.skip("'")) {
        word += this.readUntil("'");
        this.position++;
      } else if (this.skip('"')) word += this.readQuoted();
      else word += this.match(PLAIN_RUN)?.[0] ?? this.readAnsiString() ?? this.readSpecial();
    }
    return word;
  }

  private readAnsiString(): string | undefined {
    return this.match(ANSI_STRING)?.[0].slice(2, -1).replaceAll('\\n', '\n');
  }

  private readQuoted(): string {
    let content = '';
    while (this.position < this.text.length && !this.skip('"')) {
      content += this.match(QUOTED_RUN)?.[0] ?? this.readSpecial();
    }
    return content;
  }

  /** An escape, a substitution, or a lone `$`. */
  private readSpecial(): string {
    if (this.skip('\\\n')) return '';
    if (this.skipArithmetic('$((')) return UNKNOWN_TEXT;
    if (this.skip('$(')) this.readList(')');
    else if (this.skip('`')) this.readList('`');
    else if (this.skip('${')) this.position += this.readUntil('}').length > 0 ? 1 : 0;
    else {
      this.skip('\\');
      return this.text[this.position++] ?? '';
    }
    return UNKNOWN_TEXT;
  }
}

/** The simple commands of a line. A substitution comes before the command that holds it. */
export function parseLine(line: string): Command[] {
  const parser = new ShellParser(line);
  parser.readList();
  return parser.commands;
}

export const parseCommands = (line: string): string[][] =>
  parseLine(line)
    .map(({ words }) => words)
    .filter((words) => words.length > 0);

/** From the program on: `A=1 make` is `make`. */
export function withoutAssignments(words: string[]): string[] {
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  return start < 0 ? [] : words.slice(start);
}
