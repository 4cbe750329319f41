import { RULES } from '../shared.mjs';

export class Instructions {
  constructor(zone) {
    this.zone = zone;
  }

  render() {
    const lines = ['You answer for a shop.', `The shop is in ${this.zone}.`];
    lines.push('Right now it is ' + new Date().toISOString()); // <- dynamic-value
    return [...lines, RULES].join('\n');
  }
}
