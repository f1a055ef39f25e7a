import pytest

from tests.gltf import judges


@pytest.fixture(scope="session")
def khronos():
    if not judges.has_validator():
        pytest.skip("needs node and npm's gltf-validator: set OGRETOOL_NODE_MODULES")
    return judges.khronos_reports


@pytest.fixture(scope="session")
def assimp_files():
    if not judges.ASSIMP_MODELS.is_dir():
        pytest.skip("needs Debian's assimp-testmodels")
    return judges.assimp_files()
