ARG BASE=python:3.11-slim

FROM ${BASE} AS wheel
WORKDIR /src
COPY . .
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel .

FROM ${BASE}

# The dependencies alone, so that a change of code does not install them again.
COPY requirements-lock.txt /opt/omegalens/
# Left out: their tests, headers, sample data, Jupyter extensions, and Arrow's network clients.
# `make check-image` shows that nothing misses them.
RUN pip install --no-cache-dir --no-deps --requirement /opt/omegalens/requirements-lock.txt \
    && site="$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" \
    && find "$site" -type d -name tests -prune -exec rm -r {} + \
    && rm -r "$site"/pyarrow/include "$site"/pyarrow/*flight* "$site"/pyarrow/*_s3* \
        "$site"/chemotools/datasets "$site"/pydeck/nbextension "$site"/plotly/labextension \
        "$site"/plotly/package_data/widgetbundle.js /usr/local/share/jupyter

COPY --from=wheel /wheel /opt/omegalens
RUN pip install --no-cache-dir --no-index /opt/omegalens/*.whl \
    && useradd --create-home --uid 1000 omegalens \
    && install -d -o 1000 /var/cache/omegalens \
    && install -d -o 1000 -m 700 /home/omegalens/work

# Kernels compiled for the building machine's processor would be of no use on another.
# Generic ones are slower; docs/deployment.md gives the override.
ENV NUMBA_CACHE_DIR=/var/cache/omegalens \
    NUMBA_CPU_NAME=generic \
    PYTHONUNBUFFERED=1
USER 1000
WORKDIR /home/omegalens
RUN python -m omegalens.kernels \
    && PYTHONPATH="$(python -c 'import omegalens; print(*omegalens.__path__)')/_app" \
        python -m ui.playground.opening

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import os, posixpath, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(posixpath.join('http://127.0.0.1:8501', os.environ.get('OMEGALENS_BASE_PATH', '').strip('/'), '_stcore/health'), timeout=4)"]
CMD ["omegalens", "--host", "0.0.0.0", "--port", "8501"]
