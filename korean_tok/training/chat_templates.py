"""The chat templates that `--chat-template` knows by name, and the tokens that they need.

`chatml-tools` is the file `data/chatml_tools.jinja`. It reads a turn's reasoning from
`reasoning_content`, `reasoning` or `thinking`, and keeps it in every turn. It does not write a
turn's `name`, or the ids of tool calls. llama.cpp's server works out from the template how to parse
the output. vLLM calls the format `hermes`, but has not been tested with it.
"""

from pathlib import Path

from korean_tok.corpus.decoding import read_file_text
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.shipped import read_data_file

CHATML_TOKENS = ("<|im_start|>", "<|im_end|>")
# These are not special tokens. A server drops those before it looks for tool calls and reasoning.
TOOL_TOKENS = (
    "<tool_call>",
    "</tool_call>",
    "<tool_response>",
    "</tool_response>",
    "<think>",
    "</think>",
)
BOS_PREFIX = "{{ bos_token }}"

# ChatML has a place only for a turn's role and text. It refuses a chat that has more, since a
# trainer would otherwise learn, say, an empty turn in place of a tool call.
_REFUSE_OTHER_CONTENT = (
    "{% if tools or documents %}"
    "{{ raise_exception('This chat template has no place for tools or documents.') }}"
    "{% endif %}"
    "{% for message in messages %}"
    "{% for key in ['tool_calls', 'function_call', 'tool_responses', 'tools', 'reasoning', "
    "'reasoning_content', 'thinking', 'refusal', 'audio', 'images'] %}"
    "{% if key in message and message[key] %}"
    "{{ raise_exception('This chat template has no place for ' + key + '. Put it in content.') }}"
    "{% endif %}"
    "{% endfor %}"
    "{% if message['content'] is not string %}"
    "{{ raise_exception('This chat template takes only a string as content.') }}"
    "{% endif %}"
    "{% endfor %}"
)
# transformers marks what lies between the generation tags in its assistant masks.
CHATML = _REFUSE_OTHER_CONTENT + (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' }}"
    "{% if message['role'] == 'assistant' %}"
    "{% generation %}{{ message['content'] + '<|im_end|>' }}{% endgeneration %}"
    "{% else %}{{ message['content'] + '<|im_end|>' }}{% endif %}"
    "{{ '\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
CHATML_TOOLS = read_data_file("chatml_tools.jinja")
TEMPLATES = {"chatml": CHATML, "chatml-bos": BOS_PREFIX + CHATML, "chatml-tools": CHATML_TOOLS}


def load_chat_template(source: PathLike) -> str:
    """Return a template by its name, or from a file whose syntax is then checked."""
    if isinstance(source, str) and source in TEMPLATES:
        return TEMPLATES[source]
    import jinja2

    template = read_file_text(Path(source))
    # transformers adds a `generation` tag, which plain Jinja would refuse. `with` parses alike.
    plain = template.replace("endgeneration", "endwith").replace(" generation ", " with ")
    try:
        jinja2.Environment(extensions=["jinja2.ext.loopcontrols"]).parse(plain)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(
            f"{source}, line {error.lineno}: {error.message} Fix the template."
        ) from error
    return template
