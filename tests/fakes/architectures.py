"""The config.json of real architectures, cut down to the figures that size their layers."""


def _config(architecture, model_type, layers, hidden, heads, kv_heads, context, **more):
    sizes = {"num_hidden_layers": layers, "hidden_size": hidden, "num_attention_heads": heads}
    sizes |= {"num_key_value_heads": kv_heads, "max_position_embeddings": context}
    return {"architectures": [architecture], "model_type": model_type, "torch_dtype": "bfloat16"} | sizes | more


def _every(interval, layers, kind):
    return [kind if (number + 1) % interval else "full_attention" for number in range(layers)]


def _with_eyes(architecture, model_type, text):
    return {"architectures": [architecture], "model_type": model_type, "text_config": text, "vision_config": {}}


_MAMBA = {"mamba_d_conv": 4, "mamba_expand": 2, "mamba_n_groups": 1, "num_local_experts": 0, "num_experts_per_tok": 0}
_DELTA_NET = {"linear_num_key_heads": 16, "linear_key_head_dim": 128, "linear_value_head_dim": 128}
_DELTA_NET |= {"linear_conv_kernel_dim": 4, "head_dim": 256}
_LATENT = {"kv_lora_rank": 512, "qk_rope_head_dim": 64, "qk_nope_head_dim": 128, "v_head_dim": 128}

GRANITE = _config("GraniteMoeHybridForCausalLM", "granitemoehybrid", 28, 1024, 16, 4, 32768, **_MAMBA) | {
    "layer_types": ["attention"] * 28,
    "tie_word_embeddings": True,
    "mamba_d_head": 16,
    "mamba_d_state": 256,
    "mamba_n_heads": 128,
}
SMOLLM3 = _config("SmolLM3ForCausalLM", "smollm3", 36, 2048, 16, 4, 65536, tie_word_embeddings=True)
QWEN3 = _config("Qwen3ForCausalLM", "qwen3", 36, 4096, 32, 8, 40960, head_dim=128)
CONFIGS = {
    "granite-350m": GRANITE,
    "smollm3-3b": SMOLLM3,
    "qwen3-8b": QWEN3,
    "qwen2.5-1.5b": _config("Qwen2ForCausalLM", "qwen2", 28, 1536, 12, 2, 32768)
    | {"sliding_window": 32768, "use_sliding_window": False},
    "mistral-7b-v0.1": _config("MistralForCausalLM", "mistral", 32, 4096, 32, 8, 32768, sliding_window=4096),
    "gpt2": {"architectures": ["GPT2LMHeadModel"], "model_type": "gpt2"}
    | {"n_layer": 12, "n_head": 12, "n_embd": 768, "n_positions": 1024},
    "gpt-oss-20b": _config("GptOssForCausalLM", "gpt_oss", 24, 2880, 64, 8, 131072, head_dim=64, sliding_window=128)
    | {"layer_types": _every(2, 24, "sliding_attention"), "num_local_experts": 32},
    "gemma-2-9b": _config("Gemma2ForCausalLM", "gemma2", 42, 3584, 16, 8, 8192, head_dim=256, sliding_window=4096),
    # As it is published, with most of its figures left to the defaults.
    "gemma-3-4b": _with_eyes(
        "Gemma3ForConditionalGeneration",
        "gemma3",
        {"model_type": "gemma3_text", "num_hidden_layers": 34, "hidden_size": 2560, "sliding_window": 1024}
        | {"rope_scaling": {"rope_type": "linear", "factor": 8.0}},
    ),
    "gemma-4-e4b": _config("Gemma4ForCausalLM", "gemma4_text", 42, 2560, 8, 2, 131072, head_dim=256)
    | {"layer_types": _every(6, 42, "sliding_attention"), "sliding_window": 512}
    | {"global_head_dim": 512, "num_kv_shared_layers": 18},
    "gemma-4-31b": _config("Gemma4ForCausalLM", "gemma4_text", 60, 5376, 32, 16, 262144, head_dim=256)
    | {"layer_types": _every(6, 60, "sliding_attention"), "sliding_window": 1024}
    | {"global_head_dim": 512, "num_global_key_value_heads": 4, "attention_k_eq_v": True},
    "llama-4-scout": _config("Llama4ForCausalLM", "llama4_text", 48, 5120, 40, 8, 262144, head_dim=128)
    | {"attention_chunk_size": 8192, "num_local_experts": 16},
    "deepseek-v2-lite": _config("DeepseekV2ForCausalLM", "deepseek_v2", 27, 2048, 16, 16, 163840, **_LATENT)
    | {"q_lora_rank": None, "n_routed_experts": 64, "num_experts_per_tok": 6, "first_k_dense_replace": 1},
    "granite-h-micro": _config("GraniteMoeHybridForCausalLM", "granitemoehybrid", 40, 2048, 32, 8, 131072, **_MAMBA)
    | {"layer_types": ["attention" if number % 10 == 5 else "mamba" for number in range(40)]}
    | {"mamba_d_head": 64, "mamba_d_state": 128, "mamba_n_heads": 64},
    "nemotron-nano-9b": _config("NemotronHForCausalLM", "nemotron_h", 56, 4480, 40, 8, 131072, head_dim=128)
    | {"hybrid_override_pattern": "M-M-M-MM-M-M-M*-M-M-M*-M-M-M-M*-M-M-M-M*-M-MM-M-M-M-M-M-"}
    | {"mamba_num_heads": 128, "mamba_head_dim": 80, "n_groups": 8, "ssm_state_size": 128, "conv_kernel": 4},
    "qwen3-next-80b": _config("Qwen3NextForCausalLM", "qwen3_next", 48, 2048, 16, 2, 262144, **_DELTA_NET)
    | {"linear_num_value_heads": 32, "full_attention_interval": 4, "num_experts": 512},
    "qwen3.5-27b": _with_eyes(
        "Qwen3_5ForConditionalGeneration",
        "qwen3_5",
        _config("Qwen3_5ForCausalLM", "qwen3_5_text", 64, 5120, 24, 4, 262144, **_DELTA_NET)
        | {
            "linear_num_value_heads": 48,
            "layer_types": _every(4, 64, "linear_attention"),
            "mamba_ssm_dtype": "float32",
        },
    ),
    "lfm2-1.2b": _config("Lfm2ForCausalLM", "lfm2", 16, 2048, 32, 8, 128000, conv_L_cache=3, conv_dim=2048)
    | {"full_attn_idxs": [2, 5, 8, 10, 12, 14]},
}
