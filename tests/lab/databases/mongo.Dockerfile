FROM lab-node
COPY --chown=root . /opt/mongo
RUN useradd --system --uid 999 --home-dir /data/db mongodb \
 && install -d -o mongodb -g mongodb /data/db /data/configdb \
 && ln -s /opt/mongo/bin/* /opt/mongo/shell/node_modules/.bin/mongosh /usr/local/bin
ENV HOME=/data/db
VOLUME /data/db /data/configdb
EXPOSE 27017
ENTRYPOINT ["sh", "/opt/mongo/mongo-start"]
CMD ["mongod"]
