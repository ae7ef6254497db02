const STYLES = { GREEN: '1;32', YELLOW: '1;33', RED: '1;31', UNKNOWN: '1;35', strong: '1', faint: '2' } as const;

export type Style = keyof typeof STYLES;
export type Paint = (style: Style, text: string) => string;

export function painter(colour: boolean): Paint {
  return (style, text) => (colour && text ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text);
}
