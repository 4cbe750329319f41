import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { withControlsShown } from '../../src/core/view/labels';
import { templateName } from '../../src/core/view/template-name';
import type { RenderedView } from '../../src/template/results';
import type { DiffPage } from '../../src/api/editor/protocol';
import { Button, Link } from '../controls';
import { send } from '../host';
import { Icon } from '../icon';
import { reveal } from './centre';
import './rendered.css';
import { Shown } from './shown';
import { BlockText } from './text';

const TOKENIZERS = { engine: 'the engine’s own tokens', estimate: 'estimated tokens' };

/** The two prompts as the chat template of a self-hosted model renders them. */
export function Rendered({ page }: { page: DiffPage }): VNode {
  return page.rendered ? <RenderedText page={page} rendered={page.rendered} /> : <NoTemplate />;
}

function NoTemplate(): VNode {
  return (
    <div class="rendered-empty">
      <p>
        An engine caches the text that its chat template renders. With that template, this tab shows the text, and a
        miss leads to its line.
      </p>
      <Button appearance="primary" onClick={() => send({ type: 'chooseTemplate' })}>
        Choose Chat Template…
      </Button>
    </div>
  );
}

function RenderedText({ page: { view }, rendered }: { page: DiffPage; rendered: RenderedView }): VNode {
  const { template, doubt, mismatch, rewrite, tokenizer, chunks } = rendered;
  const [unfolded, setUnfolded] = useState<string[]>([]);
  useLayoutEffect(() => {
    const frame = requestAnimationFrame(() => reveal(document.querySelector('.rendered .change')));
    return () => cancelAnimationFrame(frame);
  }, []);
  const block = { id: 0, status: 'edited', start: 0, tokens: view.bar.total, isFirst: mismatch !== null } as const;
  const shown = {
    view,
    chunks: {},
    isSplit: false,
    canOpen: () => false,
    isOpen: () => true,
    toggle: () => undefined,
    isUnfolded: (fold: string) => unfolded.includes(fold),
    unfold: (fold: string) => setUnfolded([...unfolded, fold]),
  };
  const name = withControlsShown(templateName(template));
  const line = rewrite?.location.line;
  return (
    <div class="diff-body rendered">
      <h2>
        <b>Rendered text</b>
        <Link label="Open the chat template" onClick={() => send({ type: 'showTemplate', line })}>
          {line ? `${name}:${line}` : name}
        </Link>
        <span class="dim grow">{TOKENIZERS[tokenizer]}</span>
        <Link onClick={() => send({ type: 'chooseTemplate' })}>Change…</Link>
      </h2>
      {doubt && (
        <p class="rendered-note" role="note">
          <Icon name="warning" />
          <span>{withControlsShown(doubt)} So no line of the template is named.</span>
        </p>
      )}
      {chunks.length > 0 && (
        <div class={mismatch ? 'block is-mismatch' : 'block'}>
          {mismatch && (
            <p class="block-head">
              <span class="twist" />
              <b class="cut">First mismatch{mismatch.path && ` at ${mismatch.path}`}</b>
            </p>
          )}
          <Shown.Provider value={shown}>
            <BlockText block={block} chunks={chunks} />
          </Shown.Provider>
        </div>
      )}
    </div>
  );
}
