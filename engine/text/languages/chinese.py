"""Chinese: simplified, with some traditional spellings."""

# Keywords

STOP_CHARACTERS = "的 了 是 在 我 你 他 她 它 们 这 那 吗 呢 吧 啊 呀 么 什 哪 怎 和 与 也 就 都 有 个 请"
