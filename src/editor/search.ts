import * as vscode from 'vscode';
import { count, plural } from '../core/base/format';
import type { DiffPanel } from './diff-panel';
import { inBackground, withoutIcons } from './notify';
import type { OpenLog } from './open-log';

interface Hit extends vscode.QuickPickItem {
  turn: number;
}

const TITLE = 'Search the Log';

/** The search opens again where it was left, so that the next hit is two keys away. */
let last: { text: string; turn?: number } = { text: '' };

/** Lists the turns at which a text comes or goes, as the user types, and shows the chosen one unfolded. */
export function searchLog(log: OpenLog, panel: DiffPanel): void {
  if (!log.summary?.totals.turns) throw new Error('Open a log or capture some requests first.');
  const list = vscode.window.createQuickPick<Hit>();
  list.placeholder = 'Text in a prompt, a tool or a message';
  list.title = TITLE;
  list.value = last.text;
  list.matchOnDetail = true;
  list.ignoreFocusOut = true;
  let isSearching = false;
  let isHidden = false;

  const search = async (): Promise<void> => {
    const text = list.value;
    isSearching = true;
    const answer = text.trim() ? log.worker.call('search', text) : Promise.resolve({ hits: [], count: 0 });
    const { hits, count: total } = await answer.finally(() => {
      isSearching = false;
    });
    if (isHidden) return;
    // One search runs at a time, so that fast typing piles up none.
    if (text !== list.value) return search();
    const shown = total > hits.length ? `${count(hits.length)} of ` : '';
    list.title = text.trim() ? `${TITLE}: ${total ? shown + plural(total, 'turn') : 'no turn holds this text'}` : TITLE;
    list.items = hits.map(({ turn, event, conversation, excerpt }) => ({
      turn,
      label: `Turn ${turn}`,
      description: withoutIcons([event, conversation].filter(Boolean).join(' · ')),
      detail: withoutIcons(excerpt),
      alwaysShow: true,
    }));
    const previous = list.items.find(({ turn }) => text === last.text && turn === last.turn);
    if (previous) list.activeItems = [previous];
    list.busy = false;
    last = { text, turn: previous?.turn };
  };
  list.onDidChangeValue(() => {
    list.busy = true;
    if (!isSearching) inBackground(search());
  });
  list.onDidAccept(() => {
    const [hit] = list.selectedItems;
    if (!hit || list.busy) return;
    last.turn = hit.turn;
    list.hide();
    inBackground(panel.show({ turn: hit.turn }, false, last.text));
  });
  list.onDidHide(() => {
    isHidden = true;
    list.dispose();
  });
  list.show();
  inBackground(search());
}
