// Answers a program from a test's replies. A test holds no requests, so it goes by the question and the order.
import type { Answers, Progress } from '../../capture/offline/replay';
import { BlockStore } from '../../core/apis/block-store';
import { readCall } from '../../core/apis/call';
import { wireFormatOf } from '../../core/apis/endpoint';
import type { JsonObject } from '../../core/base/json';
import { skeleton } from '../../core/diff/dynamic';
import { assemble } from '../../core/lineage/assemble';
import { questionText } from '../../trial/replies';
import type { TestReply } from './test-file';

export class TestReplay implements Answers {
  private readonly store = new BlockStore();
  private readonly answered = new Set<TestReply>();
  private readonly strays: number[] = [];
  private readonly refusals: string[] = [];

  constructor(private readonly replies: TestReply[]) {}

  answer(url: string, request: JsonObject): JsonObject | undefined {
    const exchange = { source: { file: '', line: 0 }, url, request };
    const call = readCall(exchange, this.store);
    const question = call ? skeleton(questionText(assemble(call, undefined, this.store))) : '';
    let fitting = this.replies.filter((reply) => !this.answered.has(reply) && reply.format === wireFormatOf(exchange));
    // In order of importance. The prompts may have been reworded since, so none of them has to hold.
    const signs: ((reply: TestReply) => boolean)[] = [
      (reply) => (reply.question === '') === (question === ''),
      (reply) => reply.model === call?.model,
      (reply) => question.startsWith(skeleton(reply.question)),
      (reply) => question.includes(skeleton(reply.question)),
    ];
    for (const sign of signs) if (fitting.some(sign)) fitting = fitting.filter(sign);
    const [reply] = fitting;
    if (reply) this.answered.add(reply);
    else this.strays.push(this.answered.size + this.strays.length + 1);
    return reply?.response;
  }

  accepted(): undefined {
    return undefined;
  }

  noteRefusal(reason: string): void {
    this.refusals.push(reason);
  }

  progress(): Progress {
    const numbers = this.replies.map((_reply, index) => index + 1);
    const unasked = numbers.filter((n) => !this.answered.has(this.replies[n - 1] as TestReply));
    return { answered: this.answered.size, strays: [...this.strays], unasked, refusals: [...this.refusals] };
  }
}
