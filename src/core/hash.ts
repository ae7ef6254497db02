/**
 * FNV-1a: a short name for a text. Not for secrets. Stored file names and identities hold these, so it
 * cannot change.
 */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}
