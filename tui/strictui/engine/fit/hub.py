"""A model's files on the Hub. Nothing goes into the Hub's cache, where it would pass for a download."""

import httpx2
from huggingface_hub import HfApi, errors, get_hf_file_metadata, get_session, hf_hub_url, hf_raise_for_status
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from strictui.engine.fit.files import ModelFiles, NotEstimated, Tensor, read_files
from strictui.util.files import MAX_CHARACTERS

TIMEOUT_SECONDS = 5.0  # for each request; the client's own limits are meant for downloads


def read_from_hub(model: str, revision: str | None, token: str | None) -> ModelFiles:
    """Without a `token`, the client takes the user's. Raises NotEstimated."""
    try:
        return read_files(_Repository(model, revision, token))
    except errors.GatedRepoError as error:
        raise NotEstimated("It is gated: accept its licence on the Hub, and set HF_TOKEN.") from error
    except errors.RevisionNotFoundError as error:
        raise NotEstimated(f"The Hub has no revision {revision} of it.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise NotEstimated("The Hub has no such model, or it is private.") from error
    except errors.HfHubHTTPError as error:
        raise NotEstimated(f"The Hub refused its files, with status {error.response.status_code}.") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise NotEstimated("The Hub cannot be reached.") from error
    except (ValueError, LookupError, TypeError) as error:  # as from a portal's page
        raise NotEstimated("The Hub's answer cannot be read.") from error


class _Repository:
    """One commit of a model on the Hub."""

    def __init__(self, model: str, revision: str | None, token: str | None) -> None:
        self._model = model
        self._token = token
        self._api = HfApi(token=token)
        self._info = self._api.model_info(model, revision=revision, files_metadata=True, timeout=TIMEOUT_SECONDS)

    def _url(self, name: str) -> str:
        return hf_hub_url(self._model, name, revision=self._info.sha, endpoint=self._api.endpoint)

    def sizes(self) -> dict[str, int | None]:
        return {file.rfilename: file.size for file in self._info.siblings or [] if "/" not in file.rfilename}

    def size(self, name: str) -> int:
        size = get_hf_file_metadata(self._url(name), token=self._token, timeout=TIMEOUT_SECONDS).size
        if size is None:
            raise NotEstimated(f"The Hub does not give the size of its {name}.")
        return size

    def text(self, name: str) -> str:
        headers = build_hf_headers(token=self._token)
        body = bytearray()
        with get_session().stream("GET", self._url(name), headers=headers, timeout=TIMEOUT_SECONDS) as response:
            hf_raise_for_status(response)
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_CHARACTERS:
                    raise NotEstimated(f"Its {name} is too large to read.")
        return body.decode("utf-8-sig")

    def tensors(self, name: str) -> list[Tensor]:
        try:
            header = self._api.parse_safetensors_file_metadata(
                self._model, name, revision=self._info.sha, timeout=TIMEOUT_SECONDS
            )
        except errors.SafetensorsParsingError as error:
            raise NotEstimated(f"Its {name} is not a safetensors file.") from error
        return [
            Tensor(key, tensor.dtype, tensor.shape, tensor.data_offsets[1] - tensor.data_offsets[0])
            for key, tensor in header.tensors.items()
        ]
