// Programs that are known by their path, where their name says little. catalogue.ts has those known by name.
import type { ProcessKind } from '../core/kinds.ts';
import type { KindAndTool } from './catalogue.ts';

/** Matched against the file that is run, a Java main class or a Python module. */
const PATHS: [RegExp, KindAndTool][] = [
  [/\/pkg\/tool\/\w+\/(compile|link|vet|asm|cgo)$/, { kind: 'build', tool: 'go' }],
  [/\/go-build\d+\/.*\.test$/, { kind: 'test', tool: 'go' }],
  [/(^|\/)target\/([\w-]+\/){1,2}deps\/\w+-[0-9a-f]{16}$/, { kind: 'test', tool: 'cargo' }],
  [/^worker\.org\.gradle\.|^org\.gradle\.|gradle-(wrapper|launcher)[^/]*\.jar$/, { kind: 'build', tool: 'gradle' }],
  [/^org\.jetbrains\.kotlin\./, { kind: 'build', tool: 'kotlinc' }],
  [/^org\.codehaus\.plexus\.classworlds\./, { kind: 'build', tool: 'maven' }],
  [/surefirebooter[^/]*\.jar$|^org\.junit\./, { kind: 'test', tool: 'junit' }],
  [/^http\.server$/, { kind: 'server', tool: 'http-server' }],
  // The other browsers that test tools download are known by name.
  [/\/ms-playwright\/webkit.*\/(MiniBrowser|Playwright|pw_run\.sh)$/, { kind: 'browser' }],
  [/\/\.(vscode|cursor|windsurf)-server[^/]*\/(bin|cli)\/|^com\.intellij\./, { kind: 'editor' }],
  [/\/(code|openvscode)-server[^/]*\/(lib|out)\//, { kind: 'editor' }],
  // A project's own Electron is its agent's command.
  [/^\/(opt|snap|usr\/(lib|lib64|share))\/(?!.*node_modules\/).*\/electron$/, { kind: 'app' }],
  [/\.simruntime\//, { kind: 'vm' }],
  [/\/\.next\/dev\//, { kind: 'server', tool: 'next' }],
  [/\/\.lmstudio\//, { kind: 'model', tool: 'lm-studio' }],
];

export const kindByPath = (path: string): KindAndTool | undefined => PATHS.find(([pattern]) => pattern.test(path))?.[1];

const BUNDLES: [RegExp, ProcessKind][] = [
  [/^(Terminal|iTerm2?|Warp|Alacritty|kitty|WezTerm|Ghostty|Hyper|Tabby|cmux)\b/, 'terminal'],
  [
    /^(Visual Studio Code|VSCodium|Cursor|Windsurf|Zed|Sublime Text|Emacs|MacVim|Nova|BBEdit|Android Studio)\b/,
    'editor',
  ],
  [/^(IntelliJ IDEA|PyCharm|WebStorm|GoLand|CLion|Rider|RubyMine|PhpStorm|RustRover)\b/, 'editor'],
  [/^(Google Chrome|Chromium|Safari|Firefox|Arc|Brave Browser|Microsoft Edge|Opera|Vivaldi|Orion|Zen)\b/, 'browser'],
  [/^(Docker|OrbStack|UTM|Parallels Desktop|VMware Fusion|VirtualBox|Rancher Desktop)\b/, 'vm'],
  [/^(Ollama|LM Studio)\b/, 'model'],
];

/** macOS: a helper goes by the outermost app around it. Command-line tools that an app merely ships are not apps. */
export function kindByBundle(path: string): KindAndTool | undefined {
  if (!path.includes('.app/Contents/MacOS/') && !path.includes('.app/Contents/Frameworks/')) return undefined;
  const bundle = path.slice(0, path.indexOf('.app/')).split('/').at(-1) as string;
  const kind = BUNDLES.find(([pattern]) => pattern.test(bundle))?.[1];
  return { kind: kind ?? (path.startsWith('/System/Library/') ? 'system' : 'app') };
}
