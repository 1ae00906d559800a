# Numba keeps kernels for one exact model of CPU, and an image seldom runs on the model that built it. So name a
# family instead: x86-64-v3 (AVX2 and FMA) where the C library finds it, and otherwise the architecture's baseline.
if [ -z "${NUMBA_CPU_NAME:-}" ]; then
    case $(/lib64/ld-linux-x86-64.so.2 --help 2>/dev/null) in
        *"x86-64-v3 (supported"*) NUMBA_CPU_NAME=x86-64-v3 ;;
        *) NUMBA_CPU_NAME=generic ;;
    esac
    export NUMBA_CPU_NAME NUMBA_CPU_FEATURES=
fi
