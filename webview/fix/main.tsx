import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ToFixPanel } from '../../src/editor/messages';
import type { FilePreview, Hunk } from '../../src/worker/source-preview';
import '../base.css';
import { Button, Spinner } from '../controls';
import { send, useHost } from '../host';
import './fix.css';

const TAGS = { same: 'span', added: 'ins', removed: 'del' } as const;

function FixPanel(): VNode {
  const [fix, setFix] = useState<ToFixPanel>();
  useHost(setFix);
  if (!fix) {
    return (
      <p class="waiting">
        <Spinner /> Working out the saving…
      </p>
    );
  }
  const { title, note, doubt, saving, files } = fix;
  return (
    <main class="fix">
      <h1>{title}</h1>
      {doubt && !note.includes(doubt) && (
        <p class="doubt">
          <span class="is-uncached">▲</span> {doubt}
        </p>
      )}
      {!doubt?.includes(note) && <p>{note}</p>}
      {saving && <p class="is-good">It {saving}.</p>}
      <p class="buttons">
        <Button appearance="primary" onClick={() => send({ type: 'apply' })}>
          Apply
        </Button>
        <Button onClick={() => send({ type: 'discard' })}>Discard</Button>
      </p>
      {files.map((file) => (
        <File key={file.name} {...file} />
      ))}
    </main>
  );
}

function File({ name, isNew, hunks }: FilePreview): VNode {
  const lines = hunks[0]?.parts[0]?.text.trimEnd().split('\n').length;
  return (
    <details open={!isNew}>
      <summary>
        {name} {isNew && <span class="dim">new file, {lines} lines</span>}
      </summary>
      {hunks.map((hunk) => (
        <Change key={hunk.line} {...hunk} />
      ))}
    </details>
  );
}

function Change({ line, parts }: Hunk): VNode {
  return (
    <div class="hunk">
      <span class="dim figure">{line}</span>
      <pre>
        {parts.map(({ kind, text }, index) => {
          const Tag = TAGS[kind];
          return <Tag key={index}>{text}</Tag>;
        })}
      </pre>
    </div>
  );
}

render(<FixPanel />, document.getElementById('root') as HTMLElement);
