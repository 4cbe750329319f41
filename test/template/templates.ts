// Small chat templates, each with one habit. `body` stands on line 3, inside the loop over the messages.
import { templatesIn } from '../../src/template/file';
import { Renderer } from '../../src/template/renderer';

export const rendererOf = (text, file = 'chat.jinja') => new Renderer(templatesIn(file, text)[0]);

export function template({ head = '{{- tools | tojson if tools }}', body = '', content = '{{- m.content }}' } = {}) {
  return [
    head,
    "{%- for m in messages %}{{- '<' + m.role + '>' }}",
    body,
    content,
    '{%- for call in m.tool_calls or [] %}{{- call.function | tojson }}{%- endfor %}',
    '{%- endfor %}',
    "{%- if add_generation_prompt %}{{- '<assistant>' }}{%- endif %}",
  ].join('\n');
}

const LAST_USER =
  "{%- set ns = namespace(last=0) %}{%- for m in messages %}{%- if m.role == 'user' %}{%- set ns.last = loop.index0 %}{%- endif %}{%- endfor %}";

export const strippingIf = (test) =>
  template({ head: LAST_USER, body: `{%- if ${test} %}{{- "(" + m.reasoning_content + ")" }}{%- endif %}` });

export const STRIPPING = strippingIf('m.reasoning_content and loop.index0 > ns.last');

export const MOVING_TOOLS = template({
  head: "{%- set users = messages | selectattr('role', 'equalto', 'user') | list %}",
  body: '{%- if tools and m == users[-1] %}{{- tools | tojson }}{%- endif %}',
});

export const HOISTING = [
  "{%- for m in messages if m.role == 'system' %}{{- m.content }}{%- endfor %}",
  "{%- for m in messages if m.role != 'system' %}{{- '<' + m.role + '>' + m.content }}{%- endfor %}",
  "{%- if add_generation_prompt %}{{- '<assistant>' }}{%- endif %}",
].join('\n');
