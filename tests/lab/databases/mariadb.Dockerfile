FROM lab-debian
RUN useradd --system --uid 999 --home-dir /var/lib/mysql mysql \
 && apt-get update && apt-get install -y --no-install-recommends mariadb-server-core mariadb-client \
 && rm -rf /var/lib/apt/lists/* /var/lib/mysql \
 && install -d -o mysql -g mysql -m 1777 /var/lib/mysql /run/mysqld \
 && printf '[mariadbd]\ndatadir=/var/lib/mysql\nskip-name-resolve\n' >/etc/mysql/conf.d/lab.cnf
COPY --chown=root mariadb-start /usr/local/bin/
VOLUME /var/lib/mysql
EXPOSE 3306
ENTRYPOINT ["sh", "/usr/local/bin/mariadb-start"]
CMD ["mariadbd"]
