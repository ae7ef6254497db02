// What can be read of a config that is no longer YAML. Broken blocks are blanked, so every line keeps its number.

import { succeeds } from '../../core/errors.ts';
import { foldSpelling } from '../../core/spelling.ts';
import type { YamlDocument } from '../yaml/document.ts';
import { parseYaml } from '../yaml/parse.ts';

/** More blocks at one depth than any file of settings has. Each costs a parse of the whole. */
const MAX_BLOCKS = 40;
const GUARD_SETTING = /^\s*([a-z][\w-]*\s*):\s*(["']?)(\w[\w. ]*?)\2\s*$/i;

/** What the blocks of a text are: the file's sections, the entries of `hosts`, or the sections of one such entry. */
type Level = 'sections' | 'hosts' | 'sections of a machine';

const blanked = (text: string): string => text.replace(/[^\n]/g, '');

const isYaml = (text: string): boolean => succeeds(() => parseYaml(text, ''));

/** The guard's settings are single words that stand alone, so each can be read whatever lies around it. */
function rewrittenGuard(block: string): string {
  const [head = ''] = /^[^:\n]*/.exec(block) ?? [];
  const pieces = block.slice(head.length + 1).split(/#.*|[{},\n]/);
  const settings = pieces.flatMap((piece) => (GUARD_SETTING.test(piece) ? piece.replace(GUARD_SETTING, '$1: $3') : []));
  return `${head}: { ${settings.join(', ')} }${blanked(block)}`;
}

/**
 * The blocks of `text` that still parse after `before`. Only `guard` and `hosts` are taken in part: elsewhere, half a
 * command or half an agent could do harm.
 */
function soundPart(before: string, text: string, level: Level, splitsHosts = false): string {
  let kept = '';
  function mended(block: string): string {
    const key = foldSpelling(/\w+/.exec(block)?.[0] ?? '');
    if (level !== 'hosts' && key === 'guard') return rewrittenGuard(block);
    const [head = ''] = /.*\n/.exec(block) ?? [];
    const isSplit = level === 'hosts' || (splitsHosts && key === 'hosts');
    if (!isSplit || !isYaml(before + kept + head)) return blanked(block);
    const below = level === 'hosts' ? 'sections of a machine' : 'hosts';
    return head + soundPart(before + kept + head, block.slice(head.length), below);
  }

  const indent = /^( *)[\w"']/m.exec(text)?.[1]?.length ?? 0;
  for (const block of text.split(new RegExp(`^(?= {0,${indent}}[\\w"'*])`, 'm'), MAX_BLOCKS)) {
    const isSound = isYaml(before + kept + block);
    const taken = isSound ? block : mended(block);
    kept += isSound || isYaml(before + kept + taken) ? taken : blanked(block);
    // A line that stands further out may be the next machine's name, and what follows is then that machine's.
    const mayNameMachine = new RegExp(`^(?! {${indent}})[ \\t]*[^\\s#]`, 'm').test(block);
    if (level === 'sections of a machine' && mayNameMachine) break;
  }
  return kept + blanked(text).slice(blanked(kept).length);
}

/**
 * `splitsHosts` takes the sound entries of a broken `hosts`. Leave it off where a last good `hosts` can stand in: the
 * first entry that matches wins, so a part of the list could pick the wrong one.
 */
export const salvageConfig = (text: string, file: string, splitsHosts: boolean): YamlDocument =>
  parseYaml(soundPart('', text, 'sections', splitsHosts), file);
