"""Tiny vision and vision-language models of real architectures, in Hugging Face's format and with random weights."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from tests.language_models import TEXT

SIDE = 32
_LAYERS = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2}
_VISION = {**_LAYERS, "image_size": SIDE, "patch_size": 8}
_SQUARE = {"height": SIDE, "width": SIDE}
_CHAT = (
    "<s>{% for message in messages %}{{ message['role'] }}:{% for part in message['content'] %}"
    "{% if part['type'] == 'image' %}IMAGE{% else %} {{ part['text'] }}{% endif %}{% endfor %}<end_of_utterance>\n"
    "{% endfor %}{% if add_generation_prompt %}assistant:{% endif %}"
)


def _tokeniser(*markup, **named):
    tokeniser = Tokenizer(models.BPE())
    tokeniser.pre_tokenizer, tokeniser.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special = ["<pad>", "<s>", "</s>", "<end_of_utterance>", *markup, *named.values()]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=special, initial_alphabet=alphabet)
    tokeniser.train_from_iterator(TEXT, trainer)
    torch.manual_seed(0)  # for the network that is built next
    names = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokeniser, extra_special_tokens=named, **names)


def _language(tokeniser, width=32):
    sizes = {
        **_LAYERS,
        "hidden_size": width,
        "intermediate_size": 2 * width,
        "num_hidden_layers": 2,
        "num_key_value_heads": 1,
        "initializer_range": 0.2,
    }
    return {**sizes, "vocab_size": len(tokeniser) + 3, "pad_token_id": 0}


def _save(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


def _text_tower(tokeniser):
    ids = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    return {**_LAYERS, **ids, "vocab_size": len(tokeniser), "max_position_embeddings": 64}


def tiny_siglip(folder):
    tokeniser = _tokeniser()
    config = transformers.SiglipConfig(text_config=_text_tower(tokeniser), vision_config=_VISION)
    return _save(folder, transformers.SiglipModel(config), transformers.SiglipImageProcessor(size=_SQUARE), tokeniser)


def tiny_clip(folder):
    tokeniser = _tokeniser()
    config = transformers.CLIPConfig(text_config=_text_tower(tokeniser), vision_config=_VISION, projection_dim=24)
    processor = transformers.CLIPImageProcessor(size={"shortest_edge": SIDE}, crop_size=_SQUARE)
    return _save(folder, transformers.CLIPModel(config), processor, tokeniser)


def tiny_dinov2(folder):
    torch.manual_seed(0)
    processor = transformers.BitImageProcessor(size={"shortest_edge": SIDE + 4}, crop_size=_SQUARE)
    return _save(folder, transformers.Dinov2Model(transformers.Dinov2Config(**_VISION)), processor)


def tiny_vit(folder):
    torch.manual_seed(0)
    network = transformers.ViTForImageClassification(transformers.ViTConfig(**_VISION))
    return _save(folder, network, transformers.ViTImageProcessor(size=_SQUARE))


def tiny_bert(folder):
    tokeniser = _tokeniser()
    return _save(
        folder, transformers.BertModel(transformers.BertConfig(**_LAYERS, vocab_size=len(tokeniser))), tokeniser
    )


def tiny_smolvlm(folder):
    tokeniser = _tokeniser("<image>", "<fake_token_around_image>", "<global-img>")
    config = transformers.Idefics3Config(
        text_config={"model_type": "llama", **_language(tokeniser)},
        vision_config={**_VISION, "initializer_range": 0.2},
        image_token_id=tokeniser.convert_tokens_to_ids("<image>"),
        scale_factor=2,
        pad_token_id=0,
        initializer_range=0.2,
    )
    photos = transformers.Idefics3ImageProcessor(size={"longest_edge": 2 * SIDE}, max_image_size={"longest_edge": SIDE})
    template = _CHAT.replace("IMAGE", "<image>")
    processor = transformers.Idefics3Processor(photos, tokeniser, image_seq_len=4, chat_template=template)
    return _save(folder, transformers.Idefics3ForConditionalGeneration(config), processor)


def tiny_llava(folder):
    tokeniser = _tokeniser("<image>")
    config = transformers.LlavaConfig(
        text_config={"model_type": "llama", **_language(tokeniser)},
        vision_config={"model_type": "clip_vision_model", **_VISION},
        image_token_index=tokeniser.convert_tokens_to_ids("<image>"),
        vision_feature_layer=-1,
    )
    processor = transformers.LlavaProcessor(
        transformers.CLIPImageProcessor(size={"shortest_edge": SIDE}, crop_size=_SQUARE),
        tokeniser,
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=_CHAT.replace("IMAGE", "<image>"),
    )
    return _save(folder, transformers.LlavaForConditionalGeneration(config), processor)


def tiny_qwen(folder, width=32):
    marks = {
        "image": "<|image_pad|>",
        "video": "<|video_pad|>",
        "vision_start": "<|vision_start|>",
        "vision_end": "<|vision_end|>",
    }
    tokeniser = _tokeniser(*marks.values())
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
    vision = {"depth": 2, "hidden_size": 32, "intermediate_size": 48, "num_heads": 2, "patch_size": 8}
    config = transformers.Qwen3VLConfig(
        text_config={**_language(tokeniser, width), "head_dim": 16, "rope_parameters": rope},
        vision_config={
            **vision,
            "out_hidden_size": width,
            "num_position_embeddings": 16,
            "deepstack_visual_indexes": [0],
        },
        **{f"{name}_token_id": tokeniser.convert_tokens_to_ids(mark) for name, mark in marks.items()},
    )
    processor = transformers.Qwen3VLProcessor(
        transformers.Qwen2VLImageProcessor(patch_size=8, size={"shortest_edge": SIDE**2, "longest_edge": SIDE**2}),
        tokeniser,
        transformers.Qwen3VLVideoProcessor(),
        chat_template=_CHAT.replace("IMAGE", "<|vision_start|><|image_pad|><|vision_end|>"),
    )
    return _save(folder, transformers.Qwen3VLForConditionalGeneration(config), processor)


def tiny_gemma(folder):
    tokeniser = _tokeniser(boi_token="<start_of_image>", eoi_token="<end_of_image>", image_token="<image_soft_token>")
    tokeniser.add_tokens(["\n"])  # as in the real one
    windows = {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 24}
    config = transformers.Gemma3Config(
        text_config={**_language(tokeniser), **windows, "head_dim": 16, "query_pre_attn_scalar": 16},
        vision_config=_VISION,
        mm_tokens_per_image=4,
        **{f"{name}_token_index": getattr(tokeniser, f"{name}_token_id") for name in ("boi", "eoi", "image")},
    )
    network = transformers.Gemma3ForConditionalGeneration(config)
    torch.nn.init.normal_(network.model.multi_modal_projector.mm_input_projection_weight)  # it starts as zeros
    photos, template = transformers.Gemma3ImageProcessor(size=_SQUARE), _CHAT.replace("IMAGE", "<start_of_image>")
    return _save(folder, network, transformers.Gemma3Processor(photos, tokeniser, template, image_seq_length=4))


def tiny_internvl(folder):
    marks = {"start_image": "<img>", "end_image": "</img>", "context_image": "<IMG_CONTEXT>", "video": "<video>"}
    tokeniser = _tokeniser(**{f"{name}_token": mark for name, mark in marks.items()})
    config = transformers.InternVLConfig(
        text_config={"model_type": "qwen2", **_language(tokeniser)},
        vision_config={**_VISION, "hidden_dropout_prob": 0.5, "initializer_range": 0.2},
        image_token_id=tokeniser.context_image_token_id,
        image_seq_length=4,
    )
    processor = transformers.InternVLProcessor(
        transformers.GotOcr2ImageProcessor(size=_SQUARE),
        tokeniser,
        transformers.InternVLVideoProcessor(),
        image_seq_length=4,
        chat_template=_CHAT.replace("IMAGE", "<IMG_CONTEXT>"),
    )
    return _save(folder, transformers.InternVLForConditionalGeneration(config), processor)
