import { QueryClientProvider } from '@tanstack/preact-query';
import { render } from 'preact';
import { SHELL } from './api/client.ts';
import { queryClient } from './api/queries.ts';
import { DocumentScreen } from './document/DocumentScreen.tsx';
import { ApiReference } from './home/ApiReference.tsx';
import { Home } from './home/Home.tsx';
import { LocalScreen } from './local/LocalScreen.tsx';
import './styles/base.css';
import './styles/home.css';
import './styles/document.css';
import './styles/panels.css';

const Screen = { home: Home, document: DocumentScreen, api: ApiReference, local: LocalScreen }[SHELL.screen];

render(
  <QueryClientProvider client={queryClient}>
    <Screen />
  </QueryClientProvider>,
  document.body,
);
