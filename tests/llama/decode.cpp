// Runs a model as a llama.cpp program would, on fixed tokens, and writes the logits as float32.
//
// Usage: decode MODEL LOGITS [SETTING=VALUE...]
// It exits with 1 if llama.cpp reports an error.

#include <llama.h>

#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace {

std::map<std::string, std::string> settings = {
    {"device", "MLGO0"},  // Or `none`, for the CPU back end.
    {"layers", "999"},    // On the device.
    {"flash", "1"},      {"cache", "f16"},
    {"sequences", "1"},  {"unified", "0"},  // Whether the sequences share one cache.
    {"prompt", "40"},                       // Tokens of each sequence in the first batch.
    {"steps", "3"},                         // Batches of one token each after that.
    {"room", "3"},                          // For such tokens, in the cache.
    {"shift", "0"},  // Tokens that are dropped from the cache between the two.
};

int number(const char* name) { return std::stoi(settings.at(name)); }

int fail(const char* what) {
  std::cerr << "decode: " << what << " failed\n";
  return 1;
}

ggml_type cache_type() {
  int type = 0;
  while (settings["cache"] != ggml_type_name(static_cast<ggml_type>(type))) ++type;
  return static_cast<ggml_type>(type);
}

bool decode(llama_context* context, int first, int count, std::ostream& logits) {
  const int vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(llama_get_model(context)));
  llama_batch batch = llama_batch_init(count * number("sequences"), 0, 1);
  for (int sequence = 0; sequence < number("sequences"); ++sequence) {
    for (int position = first; position < first + count; ++position) {
      const int i = batch.n_tokens++;
      batch.token[i] = (position * 37 + sequence * 101) % vocabulary;
      batch.pos[i] = position;
      batch.n_seq_id[i] = 1;
      batch.seq_id[i][0] = sequence;
      batch.logits[i] = position % 8 == 0 || position == first + count - 1;
    }
  }
  const bool succeeded = llama_decode(context, batch) == 0;
  for (int i = 0; succeeded && i < batch.n_tokens; ++i) {
    if (!batch.logits[i]) continue;
    logits.write(reinterpret_cast<const char*>(llama_get_logits_ith(context, i)),
                 vocabulary * sizeof(float));
  }
  llama_batch_free(batch);
  return succeeded;
}

}  // namespace

int main(int count, char** arguments) {
  for (int i = 3; i < count; ++i) {
    const std::string text = arguments[i];
    settings.at(text.substr(0, text.find('='))) = text.substr(text.find('=') + 1);
  }
  ggml_backend_load_all();
  std::vector devices = {ggml_backend_dev_by_name(settings["device"].c_str()),
                         ggml_backend_dev_t{}};
  if (devices[0] == nullptr && settings["device"] != "none") return fail("finding the device");

  llama_model_params loading = llama_model_default_params();
  loading.devices = devices.data();
  loading.n_gpu_layers = number("layers");
  llama_model* model = llama_model_load_from_file(arguments[1], loading);
  if (model == nullptr) return fail("loading");

  llama_context_params options = llama_context_default_params();
  options.n_ctx = (number("prompt") + number("room")) * number("sequences");
  options.n_seq_max = number("sequences");
  options.kv_unified = number("unified") != 0;
  options.flash_attn_type = static_cast<llama_flash_attn_type>(number("flash"));
  options.type_k = options.type_v = cache_type();
  options.n_threads = options.n_threads_batch = 1;
  llama_context* context = llama_init_from_model(model, options);
  if (context == nullptr) return fail("making a context");

  std::ofstream logits(arguments[2], std::ios::binary);
  if (!decode(context, 0, number("prompt"), logits)) return fail("decoding");
  const int shift = number("shift");
  if (shift != 0) {
    llama_memory_seq_rm(llama_get_memory(context), 0, 0, shift);
    llama_memory_seq_add(llama_get_memory(context), 0, shift, -1, -shift);
  }
  for (int step = 0; step < number("steps"); ++step) {
    if (!decode(context, number("prompt") - shift + step, 1, logits)) return fail("decoding");
  }
  llama_free(context);
  llama_model_free(model);
}
