import { escape as escapeHtml } from 'html-escaper';

export interface AppShellOptions {
  /** The URL at which the app is reached, without a trailing slash. */
  base: string;
  screen: 'home' | 'document' | 'api' | 'local';
  /** What the visitor can do: use the API, read what is published, or read a static site. */
  access: 'edit' | 'read' | 'static';
  document?: { id: string; label: string };
}

/** The HTML document that loads the web app. */
export function renderAppShell({ base, screen, access, document }: AppShellOptions): string {
  // Only the path of `base` is used, so that the page loads from whichever origin it was opened at.
  const root = escapeHtml(new URL(base).pathname.replace(/\/$/, ''));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${document ? `${escapeHtml(document.label)} · Dubia` : 'Dubia'}</title>
<link rel="icon" href="${root}/app/icon.svg">
<link rel="stylesheet" href="${root}/app/main.css">
<script type="module" src="${root}/app/main.js"></script>
${document ? `<link rel="preload" as="script" href="${root}/app/mirador.min.js">` : ''}
</head>
<body data-root="${root}" data-screen="${screen}" data-access="${access}" data-document="${document?.id ?? ''}"></body>
</html>
`;
}
