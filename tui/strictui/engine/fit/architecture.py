"""What each layer of a model keeps for a request, from its config.json as vLLM reads it."""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from strictui.engine.fit.files import CONFIG, NotEstimated
from strictui.util.jsondata import Json
from strictui.util.records import BadRecord, Record

# The values of model_type that are known, each with the fields that its config may leave out.
# To size another, list it here, with vLLM's own figure as its test.
_LIKE_LLAMA = """
    apertus cohere ernie4_5 ernie4_5_moe glm4 glm4_moe granite granitemoe granitemoehybrid hunyuan_v1_dense internlm2
    llama minimax_m2 ministral ministral3 mistral mixtral olmo2 olmo3 olmoe phi phi3 qwen2 qwen2_5_vl qwen2_5_vl_text
    qwen2_moe qwen2_vl qwen2_vl_text qwen3_moe qwen3_vl_moe_text smollm3 starcoder2
"""
_GEMMA = {"head_dim": 256, "tie_word_embeddings": True}
_DELTA_NET = {"head_dim": 256, "full_attention_interval": 4}
_LATENT = ("deepseek_v2", "deepseek_v3", "deepseek_v32", "glm4_moe_lite", "glm_moe_dsa", "kimi_k2")
_KNOWN: dict[str, Json] = {name: {} for name in (*_LIKE_LLAMA.split(), *_LATENT)} | {
    "cohere2": {"sliding_window_pattern": 4},
    "gemma": _GEMMA,
    "gemma2": _GEMMA | {"sliding_window_pattern": 2},
    "gemma3_text": _GEMMA
    | {
        "sliding_window_pattern": 6,
        "num_attention_heads": 8,
        "num_key_value_heads": 4,
        "max_position_embeddings": 131072,
    },
    "gemma4_text": _GEMMA | {"sliding_window_pattern": 6, "global_head_dim": 512},
    "gpt2": {},
    "gpt_oss": {"head_dim": 64, "sliding_window_pattern": 2},
    "lfm2": {},
    "lfm2_moe": {},
    "llama4_text": {"head_dim": 128, "attention_chunk_size": 8192, "full_attention_interval": 4},
    "nemotron_h": {"head_dim": 128, "mamba_ssm_dtype": "float32"},
    "qwen3": {"head_dim": 128},
    "qwen3_5_moe_text": _DELTA_NET,
    "qwen3_5_text": _DELTA_NET,
    "qwen3_next": _DELTA_NET,
    "qwen3_vl_text": {"head_dim": 128},
    "seed_oss": {"head_dim": 128},
}
_OTHER_NAMES = {
    # GPT-2's
    "n_layer": "num_hidden_layers",
    "n_head": "num_attention_heads",
    "n_embd": "hidden_size",
    "n_positions": "max_position_embeddings",
    # Nemotron's
    "mamba_num_heads": "mamba_n_heads",
    "mamba_head_dim": "mamba_d_head",
    "n_groups": "mamba_n_groups",
    "ssm_state_size": "mamba_d_state",
    "conv_kernel": "mamba_d_conv",
    "mamba_ssm_cache_dtype": "mamba_ssm_dtype",
    "layers_block_type": "layer_types",
    # others'
    "rope_scaling": "rope_parameters",
    "n_routed_experts": "num_experts",
    "num_local_experts": "num_experts",
}
_PATTERN_LETTERS = {"M": "mamba", "*": "attention", "-": "mlp", "E": "moe"}
_ROPE_WITHIN_LIMIT = ("su", "longrope", "llama3", "yarn", "deepseek_yarn", "deepseek_llama_scaling", "proportional")

_Size = Annotated[int, Meta(ge=0, le=10**9)]  # 0 stands for one that is not given


class _Rope(Record, frozen=True):
    rope_type: str | None = None
    type: str | None = None  # its older name
    factor: Annotated[float, Meta(gt=0, le=10**6)] | None = None


class _Config(Record, frozen=True):
    """The fields of a text model's config that its cache depends on, under transformers' names."""

    model_type: str
    num_hidden_layers: Annotated[int, Meta(ge=1, le=1000)]
    num_attention_heads: Annotated[int, Meta(ge=1, le=10**6)]
    max_position_embeddings: Annotated[int, Meta(ge=1, le=10**9)]
    hidden_size: _Size = 0
    num_key_value_heads: _Size = 0
    head_dim: _Size = 0
    num_experts: _Size = 0
    model_max_length: _Size = 0
    rope_parameters: _Rope = _Rope()
    tie_word_embeddings: bool = False
    # Which layer is of which kind
    layer_types: list[str] = []
    hybrid_override_pattern: str = ""
    full_attn_idxs: list[int] | None = None
    full_attention_interval: _Size = 0
    sliding_window_pattern: _Size = 0
    # Windows
    sliding_window: _Size = 0
    use_sliding_window: bool = True
    attention_chunk_size: _Size = 0
    # Gemma 4
    global_head_dim: _Size = 0
    num_global_key_value_heads: _Size = 0
    attention_k_eq_v: bool = False
    num_kv_shared_layers: _Size = 0
    # Latent attention
    kv_lora_rank: _Size = 0
    qk_rope_head_dim: _Size = 0
    index_head_dim: _Size = 0
    # Layers with a state
    mamba_n_heads: _Size = 0
    mamba_d_head: _Size = 0
    mamba_n_groups: _Size = 0
    mamba_d_state: _Size = 0
    mamba_d_conv: _Size = 0
    mamba_ssm_dtype: str = "auto"
    linear_num_key_heads: _Size = 0
    linear_num_value_heads: _Size = 0
    linear_key_head_dim: _Size = 0
    linear_value_head_dim: _Size = 0
    linear_conv_kernel_dim: _Size = 0
    conv_L_cache: _Size = 0

    def given(self, name: str) -> int:
        """A size without which the cache cannot be told."""
        size: int = getattr(self, name)
        if not size:
            raise NotEstimated(f"Its {CONFIG} does not give {name}.")
        return size


@dataclass(frozen=True)
class Attention:
    """A layer that keeps a key and a value for each token, in each of its KV heads."""

    heads: int
    head_size: int
    window: int = 0  # the tokens that it looks back over, if not all of them
    is_chunked: bool = False  # its window does not slide, but starts anew


@dataclass(frozen=True)
class Latent:
    """A layer that keeps one compressed vector for each token, which each GPU has whole."""

    size: int
    index_size: int = 0  # of the key by which sparse attention chooses its tokens


@dataclass(frozen=True)
class State:
    """A Mamba, linear or convolution layer, which keeps a state of one size however long the request."""

    channels: int  # of its convolution
    kernel: int
    recurrent: int = 0  # the floats of its recurrent state
    groups: int = 0  # of channels that are copied, if there are more GPUs than groups
    group_channels: int = 0


Layer = Attention | Latent | State


@dataclass(frozen=True)
class Architecture:
    layers: list[Layer | None]  # None for a layer that keeps nothing of its own
    context_limit: int
    state_dtype: str
    ties_head: bool
    has_experts: bool


def architecture_of(config: Json) -> Architecture:
    """Raises NotEstimated."""
    text = _text_config(config)
    kinds = _layer_kinds(text)
    if len(kinds) < text.num_hidden_layers:
        raise NotEstimated(f"Its {CONFIG} does not give the kind of each layer.")
    layers = [_layer(text, kind) for kind in kinds[: text.num_hidden_layers]]
    own = max(1, len(layers) - text.num_kv_shared_layers)  # the last ones use the cache of earlier ones
    layers[own:] = [None] * (len(layers) - own)
    if not any(isinstance(layer, Attention | Latent) for layer in layers):
        raise NotEstimated("strictui cannot size the cache of a model with no attention.")
    return Architecture(
        layers, _context_limit(text), text.mamba_ssm_dtype, text.tie_word_embeddings, bool(text.num_experts)
    )


def _text_config(config: Json) -> _Config:
    """A model that also sees or hears has its text model's config inside its own."""
    inner = config.get("text_config")
    written: Any = inner if isinstance(inner, dict) else config
    model_type = written.get("model_type")
    if not isinstance(model_type, str):
        raise NotEstimated(f"Its {CONFIG} names no architecture.")
    if model_type not in _KNOWN:
        raise NotEstimated(f"strictui does not know the architecture {model_type}.")
    tied = {"tie_word_embeddings": config.get("tie_word_embeddings")}
    fields = {_OTHER_NAMES.get(name, name): value for name, value in (tied | written).items() if value is not None}
    if isinstance(kinds := fields.get("layer_types"), list):
        fields.setdefault("num_hidden_layers", len(kinds))
    try:
        return _Config.from_json(_KNOWN[model_type] | fields)
    except BadRecord as error:
        raise NotEstimated(f"Its {CONFIG} cannot be used. {error}.") from error


def _layer_kinds(config: _Config) -> list[str]:
    """Each layer's kind, in the words of `layer_types`, which older configs do not have."""
    numbers = range(config.num_hidden_layers)

    def with_full_every(interval: int, kind: str) -> list[str]:
        return [kind if (number + 1) % interval else "full_attention" for number in numbers]

    if config.layer_types:
        return config.layer_types
    if config.model_type == "nemotron_h":
        return [_PATTERN_LETTERS.get(letter, letter) for letter in config.hybrid_override_pattern]
    if config.full_attn_idxs is not None:
        return ["full_attention" if number in config.full_attn_idxs else "conv" for number in numbers]
    if interval := config.full_attention_interval:
        return with_full_every(interval, "chunked_attention" if config.attention_chunk_size else "linear_attention")
    if interval := config.sliding_window_pattern:
        return with_full_every(interval, "sliding_attention")
    slides = config.sliding_window and config.use_sliding_window
    return ["sliding_attention" if slides else "full_attention" for _ in numbers]


def _layer(config: _Config, kind: str) -> Layer | None:
    match kind:
        case "mlp" | "moe":
            return None
        case "conv":
            return State(config.given("hidden_size"), config.given("conv_L_cache"))
        case "mamba" | "linear_attention":
            return _mamba(config) if config.mamba_d_state else _delta_net(config)
        case _ if config.model_type in _LATENT:
            return Latent(config.given("kv_lora_rank") + config.given("qk_rope_head_dim"), config.index_head_dim)
    heads = config.num_key_value_heads or config.num_attention_heads
    head_size = config.head_dim or max(1, config.given("hidden_size") // config.num_attention_heads)
    match kind:
        case "attention" | "full_attention":
            if config.attention_k_eq_v:
                heads = config.num_global_key_value_heads or heads
            return Attention(heads, config.global_head_dim or head_size)
        case "sliding_attention":
            return Attention(heads, head_size, config.sliding_window)
        case "chunked_attention":
            return Attention(heads, head_size, config.given("attention_chunk_size"), is_chunked=True)
    raise NotEstimated(f"strictui does not know the kind of layer {kind}.")


def _mamba(config: _Config) -> State:
    channels = config.given("mamba_n_heads") * config.given("mamba_d_head")
    state = config.mamba_d_state
    groups = config.given("mamba_n_groups")
    return State(channels, config.given("mamba_d_conv"), channels * state, groups, 2 * state)


def _delta_net(config: _Config) -> State:
    key_size = config.given("linear_key_head_dim")
    keys = config.given("linear_num_key_heads") * key_size
    values = config.given("linear_num_value_heads") * config.given("linear_value_head_dim")
    return State(2 * keys + values, config.given("linear_conv_kernel_dim"), values * key_size)


def _context_limit(config: _Config) -> int:
    """The longest max-model-len that vLLM accepts."""
    limit = config.model_max_length or config.max_position_embeddings
    rope = config.rope_parameters
    if rope.factor and (rope.rope_type or rope.type) not in _ROPE_WITHIN_LIMIT and "gemma3" not in config.model_type:
        return max(1, int(limit * rope.factor))
    return limit
