import * as z from 'zod/mini';
import { badInput } from '../../core/errors.ts';
import * as json from './json-text.ts';

/** How a file was before our edits, as far as exact undoing needs. It holds no value of the user's, which may be a secret. */
export const undoNotesSchema = z.object({
  /** What stood between the brackets of each container that was there, and empty, before we added to it. */
  empties: z.record(z.string(), z.string()),
  /** The text of a file without any value, or `null` when there was no file. */
  blank: z.nullish(z.string()),
  /** The permission rules that we added, which look the same as the user's own. */
  rules: z.optional(z.array(z.object({ list: z.array(z.string()), rule: z.string() }))),
});

type UndoNotes = z.infer<typeof undoNotesSchema>;

const withoutSpace = (text: string): string => text.replace(/\s/g, '');

/** A settings file being edited. Adding and then removing gives back the same bytes. */
export class SettingsDraft {
  readonly undoNotes: UndoNotes;
  private text: string;

  /** Throws bad input, naming the place, when the text does not parse. */
  constructor(
    private readonly file: string,
    private readonly original: string | undefined,
    undoNotes: UndoNotes = { empties: {} },
  ) {
    const fault = json.syntaxFault(original ?? '');
    if (fault) throw badInput(`${file}:${fault}. This is not valid JSON; mend it, then try again.`);
    this.text = original ?? '';
    this.undoNotes = structuredClone(undoNotes);
    if (!json.nodeAt(this.text, [])) {
      this.undoNotes.blank = original ?? null;
      this.text = this.withRoot(this.text);
    }
    this.assertType([], 'object');
  }

  /** The new text, or `undefined` for no file. */
  result(): string | undefined {
    const { blank } = this.undoNotes;
    return blank !== undefined && this.text === this.withRoot(blank ?? '') ? (blank ?? undefined) : this.text;
  }

  isChanged(): boolean {
    return this.result() !== this.original;
  }

  get(path: json.JsonPath): unknown {
    return json.valueAt(this.text, path);
  }

  /** Adds an element to the array at `path`, creating what is missing. */
  push(path: string[], value: unknown): void {
    if (this.assertType(path, 'array')) this.appendTo(path, value);
    else this.set(path, [value]);
  }

  /** Replaces a value, or adds it as its object's last member. */
  set(path: json.JsonPath, value: unknown): void {
    const [parent, key] = [path.slice(0, -1), String(path.at(-1))];
    if (json.nodeAt(this.text, path)) this.text = json.replace(this.text, path, value);
    else if (this.assertType(parent, 'object')) this.appendTo(parent, value, key);
    else this.set(parent, { [key]: value });
  }

  /** Removes a member, and each container that we made for it and that is now empty. */
  remove(path: json.JsonPath): void {
    this.text = json.remove(this.text, path);
    const parent = path.slice(0, -1);
    const container = json.nodeAt(this.text, parent);
    if (!container || container.children?.length) return;
    const [now, before] = [json.interiorOf(this.text, container), this.undoNotes.empties[JSON.stringify(parent)]];
    if (before !== undefined && withoutSpace(before) === withoutSpace(now)) {
      this.text = json.withInterior(this.text, container, before);
    } else if (before === undefined && parent.length > 0 && withoutSpace(now) === '') this.remove(parent);
  }

  private withRoot(blank: string): string {
    const lineEnd = json.lineEndOf(blank);
    return `${blank}${/\/\/[^\n]*$/.test(blank) ? lineEnd : ''}{}${lineEnd}`;
  }

  private appendTo(path: json.JsonPath, value: unknown, key?: string): void {
    const container = json.nodeAt(this.text, path);
    if (container?.children?.length === 0) {
      this.undoNotes.empties[JSON.stringify(path)] = json.interiorOf(this.text, container);
    }
    this.text = json.append(this.text, path, value, key);
  }

  /** Whether there is a value at `path`. Throws when it is of another type. */
  private assertType(path: json.JsonPath, type: 'object' | 'array'): boolean {
    const node = json.nodeAt(this.text, path);
    if (!node || node.type === type) return node !== undefined;
    const place = json.nodeAt(this.original ?? '', path)?.offset;
    const line = (this.original ?? '').slice(0, place).split('\n').length;
    throw badInput(`${this.file}:${line}: ${path.join('.') || 'the file'} must be a JSON ${type}, not ${node.type}.`);
  }
}
