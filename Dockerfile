# The job that validates deliveries and runs transforms. It downloads nothing when it runs.
#   lakezone image image && az acr build --registry NAME --image lakezone:TAG image
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libarchive13 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 lakezone

WORKDIR /app
COPY tools/image/requirements.txt requirements.txt
RUN pip install --no-cache-dir --disable-pip-version-check --requirement requirements.txt

COPY lakezone/__init__.py lakezone/__init__.py
COPY lakezone/core lakezone/core
COPY lakezone/contracts lakezone/contracts
COPY lakezone/fhir lakezone/fhir
COPY lakezone/processing lakezone/processing

# libarchive decodes file names by the locale.
ENV LANG=C.UTF-8
USER 10001
ENTRYPOINT ["python", "-m", "lakezone.processing.job"]
