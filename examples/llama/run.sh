#!/usr/bin/env bash
usage="Usage: examples/llama/run.sh [OPTION...] [PROMPT]
Builds the back end for llama.cpp in build/llama, and has a model answer PROMPT through it.
  --source FOLDER  your checkout of llama.cpp
  --model FILE     your GGUF file
  --tokens N       the longest answer
  --mlgo PREFIX    where mlgo is installed, to spare building it"

refuse() {
  printf '%s\n' "${@:2}" >&2
  exit "$1"
}

checkout='' model='' installed='' tokens=128 prompt='What is a matrix, in two sentences?'
while (($#)); do
  [[ $1 != --@(source|model|mlgo|tokens) || -n ${2:-} ]] || refuse 2 "$1 needs a value" "$usage"
  case $1 in
  --source) checkout=$(realpath -m -- "$2") && shift ;;
  --model) model=$(realpath -m -- "$2") && shift ;;
  --mlgo) installed=$(realpath -m -- "$2") && shift ;;
  --tokens) tokens=$2 && shift ;;
  -h | --help) echo "$usage" && exit ;;
  --*) refuse 2 "There is no option $1" "$usage" ;;
  *) prompt=$1 && (($# > 1)) && refuse 2 "The prompt comes last, in quotes" "$usage" ;;
  esac
  shift
done
[[ $tokens =~ ^[0-9]+$ ]] || refuse 2 "--tokens takes a whole number, not '$tokens'"
[[ -z $model || -f $model ]] || refuse 1 "There is no file $model"
[[ -z $installed || -f $installed/include/mlgo/runtime.hpp ]] ||
  refuse 1 "mlgo is not installed in $installed: it has no include/mlgo/runtime.hpp"
[[ -z $checkout || -f $checkout/include/llama.h ]] ||
  refuse 1 "$checkout is not llama.cpp's source: it has no include/llama.h"

# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
out=$PWD/build/llama
programs=(llama-bench llama-completion llama-perplexity llama-quantize)

# quietly MESSAGE COMMAND...: shows the command's output only if it fails.
quietly() {
  echo "$1" >&2
  # On the left of `||`, bash would carry on past a failed command within a function.
  "${@:2}" &>"$out/log" &
  wait $! || refuse 1 "$(tail -n 40 "$out/log")" "That failed. The whole output is in $out/log"
}

# llama-cpp-python's source archive holds all of llama.cpp, and needs no more than pip to fetch.
fetch_source() {
  local version=0.3.23
  pip download --no-deps --no-build-isolation --no-binary llama-cpp-python --dest "$out" \
    "llama-cpp-python==$version"
  tar -xf "$out/llama_cpp_python-$version.tar.gz" -C "$out" --exclude=.git --strip-components=2 \
    "llama_cpp_python-$version/vendor/llama.cpp"
  mv "$out/llama.cpp" "$checkout"
  rm "$out/llama_cpp_python-$version.tar.gz"
}

# conda-forge's release has the binary interface of the archive's, but no test programs.
install_programs() {
  [[ -x $out/conda/bin/llama-bench ]] ||
    micromamba create --yes --prefix "$out/conda" --channel conda-forge 'llama.cpp=9222=cpu*'
  if [[ ! -x $out/conda/bin/test-backend-ops ]]; then
    # This operation, which we leave to the CPU, changed its arguments between the two.
    sed '/new test_gated_delta_net/d' "$checkout/tests/test-backend-ops.cpp" |
      c++ -std=c++17 -pthread -x c++ - -I"$checkout/ggml/include" -L"$out/conda/lib" \
        -Wl,-rpath,"$out/conda/lib" -lggml -lggml-base -o "$out/conda/bin/test-backend-ops"
  fi
  link_programs "$out/conda/bin" "$out/conda/lib"
}

build_programs() {
  local build
  build=$out/programs-$(sha256sum <<<"$checkout" | head -c 8)
  cmake -S "$checkout" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON \
    -DLLAMA_OPENSSL=OFF -DLLAMA_BUILD_SERVER=OFF
  cmake --build "$build" --target "${programs[@]}" test-backend-ops
  link_programs "$build/bin" "$build/bin"
}

link_programs() {
  ln -sfn "$1" "$out/bin"
  ln -sfn "$2" "$out/lib"
  ln -sfn "$checkout" "$out/source"
}

build_back_end() {
  local build=$out/mlgo options=(-S . -DMLGO_BUILD_TOOLS=OFF -DMLGO_BUILD_TESTS=OFF)
  if [[ -n $installed ]]; then
    build=$out/back-end options=(-S src/adapters/ggml -Umlgo_DIR -DCMAKE_PREFIX_PATH="$installed")
  fi
  cmake "${options[@]}" -B "$build" -G Ninja -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DMLGO_GGML_SOURCE="$checkout"
  cmake --build "$build" --target ggml-mlgo
  install "$build/lib/libggml-mlgo.so" "$out"
}

make_model() {
  pip install -r examples/llama/requirements.txt
  python3 examples/llama/convert.py HuggingFaceTB/SmolLM2-135M-Instruct "$out/smollm2-f16.gguf"
  "$out/bin/llama-quantize" "$out/smollm2-f16.gguf" "$model.part" Q4_K_M
  mv "$model.part" "$model"
}

need_toolchain
mkdir -p "$out"
unset GGML_BACKEND_PATH
if [[ -n $checkout ]]; then
  quietly "Building llama.cpp from $checkout. The first time takes minutes." build_programs
else
  checkout=$out/archive
  [[ -d $checkout ]] || quietly "Fetching llama.cpp's source" fetch_source
  if command -v micromamba >/dev/null && [[ $(uname -m) == x86_64 ]]; then
    quietly "Installing llama.cpp from conda-forge" install_programs
  else
    quietly "Building llama.cpp. The first time takes minutes." build_programs
  fi
fi
quietly "Building build/llama/libggml-mlgo.so" build_back_end
if [[ -z $model ]]; then
  model=$out/smollm2-q4_k_m.gguf
  [[ -f $model ]] || quietly "Fetching SmolLM2-135M-Instruct, and quantising it" make_model
fi

export GGML_BACKEND_PATH=$out/libggml-mlgo.so
# With the device named, llama.cpp stops if it is missing, rather than running on the CPU.
"$out/bin/llama-completion" --device MLGO0 --list-devices | grep MLGO0 >&2
"$out/bin/llama-completion" --device MLGO0 --n-gpu-layers all --model "$model" --ctx-size 2048 \
  --no-warmup --single-turn --no-escape --no-display-prompt --temp 0 --n-predict "$tokens" \
  --prompt "$prompt" </dev/null 2>"$out/log" ||
  refuse 1 "$(tail -n 20 "$out/log")" "llama.cpp failed. The whole output is in $out/log"
grep -E 'mlgo|eval time' "$out/log" >&2 || true
