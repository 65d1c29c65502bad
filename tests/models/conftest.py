from tests.engine_real.conftest import cpu_python, real_models

__all__ = ["cpu_python", "real_models"]
